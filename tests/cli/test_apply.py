import pytest

from secim import Result
from secim.study.result import RESULT_FILE


@pytest.fixture(autouse=True)
def run(tmp_path):
    """A run in which one selector chose two columns and another failed, and a table for it."""
    result = Result(
        title=None,
        metric="accuracy",
        greater_is_better=True,
        baseline=0.5,
        results=[{"name": "top", "columns": ["fiyat", "kod"]}, {"name": "odd", "error": "boom"}],
        verdict={"beats_baseline": False, "best": None, "recommended": None, "text": ""},
        target="y",
        task="binary",
        classes=["a", "b"],
        n_rows=2,
        model="tree",
        design="",
        notes=[],
    )
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / RESULT_FILE).write_text(result.to_json())
    (tmp_path / "new.csv").write_bytes("x\nno;kod;yaş;fiyat;y\n1;007;30;1,50;a\n".encode("cp1254"))


def test_the_chosen_columns_are_copied_with_the_readers_options(cli, tmp_path):
    options = ["--skip-rows", 1, "--encoding", "cp1254", "--header", "--na-values", "yok"]
    done = cli("apply", "run", "new.csv", "--selector=top", "--out=o.tsv", "--keep=yaş", *options)
    assert (tmp_path / "o.tsv").read_text("utf-8") == "yaş\tfiyat\tkod\ty\n30\t1,50\t007\ta\n"
    assert done.stderr == "Read 1 row, 5 columns, target 'y'. Wrote 4 of the columns to o.tsv\n"


@pytest.mark.parametrize(("other", "header"), [("0,5", "fiyat;kod"), ("0.5", "fiyat,kod")])
def test_a_thousand_is_never_written_as_a_fraction(cli, tmp_path, other, header):
    (tmp_path / "new.csv").write_text(f"kod;fiyat;oran\na;1.234;{other}\nb;2.500;{other}\n")
    cli("apply", "run", "new.csv", "--selector=top", "--out=o.csv")
    assert (tmp_path / "o.csv").read_text().startswith(header + "\n1.234")


@pytest.mark.parametrize(
    ("folder", "selector", "message"),
    [
        ("run", "tp", "unknown selector 'tp'. Did you mean 'top'?"),
        ("run", "odd", "selector 'odd' failed, so it chose nothing: boom"),
        ("nowhere", "top", "nowhere holds no finished run"),
    ],
)
def test_refusals(cli, tmp_path, folder, selector, message):
    done = cli("apply", folder, "new.csv", "--selector", selector, "--out", "o.csv", status=2)
    assert message in done.stderr
    assert not (tmp_path / "o.csv").exists()
