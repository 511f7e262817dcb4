"""Any reader's options, on every command that takes a table."""

import json

import pytest
import tomli

PLUGIN = '''
import datetime

import polars as pl
import secim


class Words(secim.Reader):
    """Words between a separator."""

    name = "words"
    endings = (".words",)
    between: str = " "
    names: list[str]
    since: datetime.date | None = None
    skip: int = 0

    def read(self, path):
        rows = [line.split(self.between) for line in path.read_text().splitlines()[self.skip :]]
        return pl.DataFrame(rows, schema=self.names, orient="row")


@secim.hookimpl
def secim_readers():
    return [Words]
'''
PLUG = ["--plugin", "words.py"]
PAIRS = ["between==", 'names=["a", "b", "y"]', "skip=1", "since=2024-01-31"]
OPTIONS = [*PLUG, *(word for pair in PAIRS for word in ("--reader-option", pair))]
APPLY = ["apply", "run", "--selector=one", "--out=o.csv"]


@pytest.fixture(autouse=True)
def table(tmp_path):
    (tmp_path / "words.py").write_text(PLUGIN)
    rows = [f"{'pq'[row % 2]}={'rst'[row % 3]}={'uv'[row % 2]}" for row in range(30)]
    (tmp_path / "t.words").write_text("\n".join(["title", *rows]))


def test_reducts_takes_them(cli):
    assert json.loads(cli("reducts", "t.words", "--json", *OPTIONS).stdout)["reducts"] == [["a"]]


def test_init_saves_them_and_apply_takes_them_from_the_run(cli, tmp_path):
    cli("init", "t.words", *OPTIONS)
    spec = (tmp_path / "t.toml").read_text()
    saved = {"between": "=", "names": ["a", "b", "y"], "skip": 1, "since": "2024-01-31"}
    assert saved.items() <= tomli.loads(spec)["data"].items()
    quick = 'model = "tree"\nselectors.one = { use = "fixed", columns = ["a"] }\n'
    (tmp_path / "t.toml").write_text(quick + spec.partition("[split]")[0])
    cli("run", "t.toml", "--out=run", "--no-report", "--jobs=1", *PLUG)

    def applied(name, text, *options):
        (tmp_path / name).write_text(text)
        done = cli(*APPLY, name, *options)
        assert (tmp_path / "o.csv").read_text() == "a,y\np,u\n"
        return done.stderr

    assert 'as in the run, with { between = "=", names' in applied("n.words", "-\np=r=u", *PLUG)
    applied("n.words", "-\np+r+u", *PLUG, "--reader-option=between=+")
    assert "as in the run" not in applied("n.words", "a,b,y\np,r,u\n", "--reader=csv")
    assert "as in the run" not in applied("n.csv", "a,b,y\np,r,u\n")
    assert "Load it with --plugin" in cli(*APPLY, "t.words", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "reader 'words': names: this key is required"),
        (["--reader-option=skp=1"], "reader 'words': skp: unknown key 'skp'. Did you mean 'skip'?"),
        (["--reader-option=skip=few"], "reader 'words': skip: should be a valid integer"),
        (["--sheet=1"], "reader 'words': sheet: unknown key"),
        (["--reader-option=skip"], "takes KEY=VALUE, such as skip_rows=2, not 'skip'"),
        (["--sheet=1", "--reader-option=sheet=2"], "'sheet' is given twice"),
    ],
)
def test_a_bad_option_is_refused(cli, options, message):
    assert message in cli("init", "t.words", *PLUG, *options, status=2).stderr
