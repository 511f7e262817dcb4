"""``secim schema``."""

import json

from secim.cli.console import results_only
from secim.cli.options import Plugins


def schema(plugins: Plugins = None) -> None:
    """Print a JSON Schema of specs, with which an editor completes and checks every key."""
    from secim.api.registry import Registry
    from secim.authoring.catalogue import note_broken, refuse_clashes
    from secim.authoring.json_schema import spec_schema

    with results_only():
        registry = Registry(plugins or ())
        note_broken(registry)
        refuse_clashes(registry)
        document = spec_schema(registry)
    print(json.dumps(document, indent=1))
