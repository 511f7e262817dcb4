"""``secim plugins``, ``secim schema``, and completion."""

import json
import re

import pytest

from secim.api.registry import HOOKS, installed

SPREAD = '''
import secim
from pydantic import Field

class Spread(secim.Selector):
    """Keep what varies \\x1b[2J[red]most."""
    name = "{name}"
    share: float = Field(0.5, gt=0, le=1, description="The share to keep.")

    def select(self, data: secim.TrainingData) -> secim.Selection:
        return secim.Selection(data.columns)

@secim.hookimpl
def secim_selectors():
    return [Spread]
'''


@pytest.fixture
def plugin(tmp_path):
    def write(name):
        (tmp_path / "mine.py").write_text(SPREAD.format(name=name))
        return "--plugin", "mine.py"

    return write


def test_it_lists_every_component_under_its_kind_and_provider(cli):
    sections = {each.split("\n")[0]: each for each in cli("plugins").stdout.split("\n\n")}
    for kind in HOOKS:
        for offer in installed().offers(kind):
            section = sections[f"{kind.capitalize()}s from {offer.plugin}"]
            first_words = " ".join(offer.component.__doc__.split()[:4])
            assert re.search(rf"^  {offer.component.name} +{re.escape(first_words)}", section, re.M)


def test_it_shows_the_options_of_a_plugin_file_as_plain_text(cli, plugin):
    shown = cli("plugins", "spread", *plugin("spread")).stdout
    assert "mine.py" in shown
    assert r"Keep what varies \x1b[2J[red]most." in shown
    assert "share     The share to keep. [number, above 0, at most 1; default 0.5]" in shown


def test_a_name_of_two_kinds_shows_both(cli):
    shown = cli("plugins", "sklearn").stdout
    assert "sklearn: a selector" in shown
    assert "sklearn: a model" in shown


def test_a_miss_suggests_the_nearest_name(cli):
    assert "Did you mean 'forward'?" in cli("plugins", "froward", status=2).stderr


@pytest.mark.parametrize("command", [["plugins"], ["plugins", "forward"], ["schema"]])
def test_a_clash_names_both_providers(cli, plugin, command):
    message = cli(*command, *plugin("forward"), status=2).stderr
    assert "secim-wrappers" in message
    assert "mine.py" in message


def test_a_broken_plugin_is_reported_and_the_rest_are_listed(cli, tmp_path):
    (metadata := tmp_path / "broken-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[secim]\nsecim-broken = not_installed\n")
    done = cli("plugins", PYTHONPATH=str(tmp_path))
    assert "secim-broken cannot be loaded: ModuleNotFoundError" in done.stderr
    assert "forward" in done.stdout


def test_the_schema_knows_a_plugin_file(cli, plugin):
    schema = json.loads(cli("schema", *plugin("spread")).stdout)
    assert "spread" in schema["definitions"]["selector"]["anyOf"][0]["enum"]


@pytest.mark.parametrize(
    "command", [["--help"], ["plugins"], ["plugins", "chain", "--plugin", "mine.py"]]
)
def test_no_heavy_library_is_imported(cli, plugin, command):
    plugin("spread")
    report = cli(*command, PYTHONPROFILEIMPORTTIME="1").stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"numba", "polars", "sklearn", "sympy", "scipy", "matplotlib"}


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("secim new", ["new-plugin"]),
        ("secim init --ta", ["--target", "--task"]),
        ("secim init --example d", ["ders"]),
        ("secim new-plugin x --kind s", ["selector", "split", "solver"]),
        ("secim plugins for", ["forest", "forward"]),
    ],
)
def test_the_shell_completes(cli, line, offered):
    asking = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    assert cli(_SECIM_COMPLETE="complete_bash", **asking).stdout.split() == offered
