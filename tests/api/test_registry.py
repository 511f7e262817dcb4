import sys
from importlib.metadata import EntryPoint, entry_points

import pytest

import secim
from secim.api import registry
from secim.api.registry import Registry

PLUGIN = '''
import secim

class Mine(secim.Selector):
    """Keep the first column."""
    name = "{name}"

    def select(self, data):
        return secim.Selection(data.columns[:1])

@secim.hookimpl
def {hook}():
    return [{offered}]
'''


@pytest.fixture
def plugin(tmp_path):
    def write(file="mine.py", name="mine", hook="secim_selectors", offered="Mine"):
        (tmp_path / file).write_text(PLUGIN.format(name=name, hook=hook, offered=offered))
        return tmp_path / file

    return write


def test_a_file_adds_its_components_to_that_registry_alone(plugin):
    assert Registry([plugin(), plugin()]).find("selector", "mine").name == "mine"
    with pytest.raises(secim.InputError, match="unknown selector 'mine'"):
        Registry().find("selector", "mine")


def test_an_edited_file_is_loaded_anew(plugin):
    Registry([plugin(name="old")])
    assert Registry([plugin(name="new")]).find("selector", "new").name == "new"


@pytest.mark.parametrize(("name", "other"), [("twin", "b.py"), ("forward", "secim-wrappers")])
def test_a_clash_names_both_plugins_and_spares_other_names(plugin, name, other):
    both = Registry([plugin("a.py", name), plugin("b.py", "twin")])
    with pytest.raises(secim.InputError) as caught:
        both.find("selector", name)
    assert "a.py" in str(caught.value)
    assert other in str(caught.value)
    assert both.find("selector", "fixed").name == "fixed"


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"hook": "secim_selector"}, "secim_selector"),
        ({"hook": "secim_models"}, "not a model class"),
        ({"offered": "Mine()"}, "not a selector class"),
        ({"offered": "secim.Selector"}, "needs a name"),
        ({"offered": "1 / 0"}, "ZeroDivisionError"),
        ({"offered": "("}, "SyntaxError"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(plugin, fault, message):
    with pytest.raises(secim.InputError, match=f"mine.py.*{message}"):
        Registry([plugin(**fault)])


def test_a_broken_installed_plugin_stops_only_those_who_ask_for_it(monkeypatch):
    entries = [EntryPoint("bad", "no_such_module", "secim"), *entry_points(group="secim")]
    monkeypatch.setattr(registry, "entry_points", lambda group: entries)
    found = Registry()
    assert "no_such_module" in found.broken["bad"]
    assert found.find("model", "tree").name == "tree"
    with pytest.raises(secim.InputError, match=r"(?s)unknown model 'its'.*bad.*no_such_module"):
        found.find("model", "its")


def test_a_failed_file_leaves_no_module_behind(plugin):
    before = set(sys.modules)
    with pytest.raises(secim.InputError):
        Registry([plugin(offered="(")])
    assert not [name for name in set(sys.modules) - before if name.startswith("secim_plugin_")]
