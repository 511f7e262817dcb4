import contextlib
from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

import secim
from secim.api.registry import installed
from secim.study.spec.loading import read_toml, validated

DATA = '[data]\npath = "t.csv"\ntarget = "sınıf"\n'
TOP = '[selectors.a]\nuse = "f-test"\n'


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("specs") / "study.toml"

    def call(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return validated(read_toml(path), installed(), str(path))

    return call


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sead = 1\n" + DATA + TOP, "sead: unknown key 'sead'. Did you mean 'seed'?"),
        (DATA + "ignor = []\n" + TOP, "data.ignor: unknown key 'ignor'. Did you mean 'ignore'?"),
        (DATA + "encodng = 'x'\n" + TOP, "Did you mean 'encoding'?"),
        (DATA + "ignore = 'id'\n" + TOP, "data.ignore: should be a list"),
        (DATA + "task = 'regresion'\n" + TOP, "data.task: unknown value 'regresion'. Did you"),
        (DATA + "use = 'cvs'\n" + TOP, "data.use: unknown reader 'cvs'. Did you mean 'csv'?"),
        ("[data]\npath = 't.csv'\n" + TOP, "data.target: this key is required"),
        (DATA + "[selectors]\nuse = 'f-test'", "selectors: give each selector a table"),
        (DATA + "[selectors.a]\nk = 3", "selectors.a.use: name a selector here. Allowed:"),
        (DATA + "[selectors.a]\nuse = 'foward'", "a.use: unknown selector 'foward'. Did you mean"),
        (DATA + "[selectors.all]\nuse = 'f-test'", "selectors.all: the name 'all' is taken"),
        (DATA + TOP + "k = 0", "selectors.a.k: should be greater than 0, not 0"),
        (DATA + TOP + "k = true", "selectors.a.k: cannot be true"),
        (DATA + TOP + "min_score = nan", "selectors.a.min_score: should be a finite number"),
        (DATA + TOP + "grid.k = [2, -1]", "selectors.a.grid.k: should be greater than 0, not -1"),
        (DATA + TOP + "grid.kk = [2]", "selectors.a.grid.kk: unknown key 'kk'. Did you mean 'k'?"),
        (DATA + TOP + "grid.k = 2", "selectors.a.grid.k: give options lists of values"),
        (DATA + TOP + "grid.k = [2, 2]", "the name 'a[k=2]' is taken"),
        (DATA + TOP + "k = 1\ngrid.k = [2]", "grid.k: this option is also set outside the grid"),
        (DATA + TOP + f"grid.k = {[*range(1, 1002)]}", "1,001 points; the limit is 1,000"),
        (DATA + TOP + "[split]\nuse = 'kfolds'", "split.use: unknown split 'kfolds'. Did you"),
        (DATA + TOP + "[split]\nfolds = 1", "split.folds: should be greater than or equal to 2"),
        ("metric = 'auc'\n" + DATA + TOP, "metric: unknown metric 'auc'. Did you mean 'roc_auc'?"),
        (
            DATA + "[selectors.a]\nuse = 'importance'\nmodel = {use = 'tree', max_dept = 2}",
            "selectors.a.model.max_dept: unknown key 'max_dept'. Did you mean 'max_depth'?",
        ),
        (
            DATA + "[selectors.a]\nuse = 'chain'\nsteps = ['f-test', {use = 'forward', k = -1}]",
            "selectors.a.steps[1].k: should be greater than 0",
        ),
        (DATA + "oops\n", "line 4, column 5"),
        ('[data]\npath = "C:\\Users\\t.csv"', "forward slashes"),
        ("title = “x”", "straight quotes"),
        ("a = " + "[" * 30 + "]" * 30, "nested deeper than the limit"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested deeper than the limit"),
    ],
    ids=lambda value: value[-40:],
)
def test_an_error_names_the_file_the_key_and_the_way_out(load, content, expected):
    with pytest.raises(secim.InputError) as caught:
        load(content)
    assert "study.toml: " in str(caught.value)
    assert expected in str(caught.value)


def test_a_grid_gives_a_named_selector_for_each_combination(load):
    grid = "grid.k = [1, 2]\ngrid.model.max_depth = [3]"
    spec = load(DATA + "[selectors.f]\nuse = 'forward'\nmodel = 'tree'\n" + grid)
    assert {name: (each.k, each.model.max_depth) for name, each in spec.selectors.items()} == {
        "f[k=1,model.max_depth=3]": (1, 3),
        "f[k=2,model.max_depth=3]": (2, 3),
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1254"])
def test_a_spec_from_a_windows_editor_is_the_same_spec(load, encoding):
    text = 'title = "İş seçimi"\n' + DATA.replace('"t.csv"', "'veri/t.csv'") + TOP
    windows = text.replace("/", "\\").replace("\n", "\r\n").encode(encoding)
    assert load(windows) == load(text)


@given(st.data())
def test_damaged_text_is_a_spec_or_an_input_error(load, root, data):
    content = bytearray((root / "specs/ders.toml").read_bytes())
    for _ in range(data.draw(st.integers(1, 4))):
        start = data.draw(st.integers(0, len(content)))
        content[start : start + data.draw(st.integers(0, 9))] = data.draw(st.binary(max_size=4))
    with contextlib.suppress(secim.InputError):
        assert load(bytes(content)).selectors


VALUES = st.recursive(
    st.one_of(st.booleans(), st.integers(), st.floats(), st.text(max_size=3), st.dates()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["use", "k", "grid"]), inner),
    max_leaves=4,
)


@given(st.data())
def test_a_wrong_value_anywhere_is_a_spec_or_an_input_error(root, data):
    tables = table = read_toml(root / "specs/ders.toml")
    key = data.draw(st.sampled_from(sorted(table)))
    while isinstance(table.get(key), dict) and data.draw(st.booleans()):
        table = table[key]
        key = data.draw(st.sampled_from([*sorted(table), "use", "grid"]))
    table[key] = data.draw(VALUES)
    with contextlib.suppress(secim.InputError):
        assert validated(tables, installed(), "spec").selectors


@pytest.mark.parametrize("on_disk", ["NFC", "NFD"])
@pytest.mark.parametrize("in_spec", ["NFC", "NFD"])
def test_a_file_is_found_however_its_letters_are_composed(tmp_path, on_disk, in_spec):
    (table := tmp_path / normalize(on_disk, "ölçüm.csv")).write_text("a,b")
    text = normalize(in_spec, '[data]\npath = "ölçüm.csv"\ntarget = "sınıf ölçüsü"')
    (spec := tmp_path / "t.toml").write_text(text, encoding="utf-8")
    data = read_toml(spec)["data"]
    assert data["path"].samefile(table)
    assert data["target"] == "sınıf ölçüsü"
