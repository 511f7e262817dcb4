"""``secim schema``."""

import json

from secim.cli.options import Plugins


def schema(plugins: Plugins = None) -> None:
    """Print a JSON Schema of specs, with which an editor completes and checks every key."""
    from secim.authoring.catalogue import note_broken, refuse_clashes
    from secim.authoring.json_schema import spec_schema
    from secim.registry import Registry

    registry = Registry(plugins or ())
    note_broken(registry)
    refuse_clashes(registry)
    print(json.dumps(spec_schema(registry), indent=1))
