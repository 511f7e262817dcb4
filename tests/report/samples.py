"""Run folders made up for the tests of the pages, so that nothing has to be fitted."""

import json

import tomli_w

from secim.api.selection import Step
from secim.study.result import Result, SelectorResult, SplitResult, Verdict

AWKWARD = [
    "<script>window.ran=1</script>",
    '"><img src=x onerror=ran=1>',
    "[red]",
    "$x^$",
    "_a | b",
    r"\input{x}",
    "bell\x07\x1b[2J\u202e",
    "İğdır'ın şişesi",
    "顧客の年齢",
    "{{ 7*7 }} &amp; --",
]
LONG = ["çok_uzun_bir_ad_" * 20, "W" * 300, "購入履歴の平均値" * 20]


def row(name, columns, test, scale=1, **fields):
    """A scored row, with every figure a multiple of `scale`."""
    test *= scale
    split = SplitResult(columns=columns, train=test, test=test, claimed=None)
    return SelectorResult(
        name=name,
        columns=columns,
        train=test,
        test=test,
        interval=sorted([test * 0.95, test * 1.05]),
        splits=(split, split),
        frequency=dict.fromkeys(columns, 1.0),
        **fields,
    )


def search(name, columns, test, scale=1):
    """A wrapper's row under both checks. Its optimistic figures all end in 99."""
    return row(
        name,
        columns,
        test,
        scale,
        gain=(test - 0.7) * scale,
        gain_interval=sorted([(test - 0.75) * scale, (test - 0.65) * scale]),
        claimed=0.9199 * scale,
        inflation=0.1099 * scale,
        leaky_train=0.9399 * scale,
        leaky_test=0.9299 * scale,
        leak=0.1199 * scale,
        stability=0.5,
        p_value=0.01,
        shuffled=[(0.45 + number / 1000) * scale for number in range(99)],
        optimistic_path=[Step(tuple(columns[:size]), 0.9099 * scale) for size in range(1, 13)],
    )


def result(rows, **fields):
    """A result that recommends the row after ``all``."""
    name = rows[1].name
    defaults = {
        "title": None,
        "metric": "accuracy",
        "greater_is_better": True,
        "baseline": 0.5,
        "verdict": Verdict(beats_baseline=True, best=name, recommended=name, text=f"Use {name}."),
        "target": "y",
        "task": "binary",
        "classes": ("no", "yes"),
        "n_rows": 100,
        "model": "tree",
        "design": "kfold: 2 splits",
        "notes": (),
    }
    return Result(results=rows, **defaults | fields)


def saved(folder, result, plugins=(), path="table.csv"):
    """Write the three files that a report is built from."""
    folder.mkdir(exist_ok=True)
    data = {"target": result.target} | ({"path": path} if path else {})
    record = {"data_fingerprint": "f00d", "versions": {"secim": "9.8.7"}, "plugins": plugins}
    (folder / "result.json").write_text(result.to_json(), encoding="utf-8")
    (folder / "spec.toml").write_text(tomli_w.dumps({"data": data}), encoding="utf-8")
    (folder / "run.json").write_text(json.dumps(record), encoding="utf-8")
    return folder


def awkward():
    """Names that mean something to HTML, TeX, Markdown or a terminal, wherever a name can go."""
    rows = [search(name, AWKWARD, 0.8 - place / 100) for place, name in enumerate(AWKWARD)]
    failed = SelectorResult(name="broken", error=AWKWARD[0])
    everywhere = dict.fromkeys(["title", "target", "model", "design"], AWKWARD[0])
    return result([row("all", AWKWARD, 0.7), *rows, failed], notes=AWKWARD, **everywhere)


def long_names():
    """Very long names, and scores in the tens of millions."""
    rows = [search(name, LONG, 0.8, scale=-3e7) for name in LONG]
    return result(
        [row("all", LONG, 0.7, scale=-3e7), *rows, row("none", [], 1, scale=-3e7)],
        title=LONG[1],
        metric="neg_mean_absolute_percentage_error",
        baseline=-3e7,
        task="regression",
        classes=(),
    )


def wide():
    """5,000 columns, a grid of 300 sizes, and a dozen weaker selectors."""
    columns = [f"gene_{number}" for number in range(5000)]
    grid = [row(f"f[k={k}]", columns[:k], 0.9 - k / 2000) for k in range(1, 301)]
    others = [row(f"other{n}", columns[-1 - n * 90 :], 0.6) for n in range(11)]
    return result([row("all", columns, 0.7), *grid, *others, search("forward", columns[:20], 0.6)])
