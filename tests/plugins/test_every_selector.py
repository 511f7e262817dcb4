"""What every built-in selector does with ties and with nothing to choose."""

import numpy as np
import polars as pl
import pytest

import secim
from secim.notes import collecting_notes
from secim.testing import training_data
from tests.studies import SELECTORS, mixed_frame, spec_of

# These depend on a column's unit, draw at random among copies, or are made of other selectors.
EXEMPT = ("variance", "mean-gap", "boruta", "fixed", "chain", "vote", "best-of", "sklearn")


@pytest.mark.parametrize(("scale", "shift"), [(1.8, 32), (-0.3, 1000)])
@pytest.mark.parametrize("name", [name for name in SELECTORS if name not in EXEMPT])
def test_a_column_beats_its_later_copy_in_another_unit(name, scale, shift):
    rng, fields = np.random.default_rng(0), type(secim.Selector.named(name)).model_fields
    options = {key: value for key, value in {"k": 1, "halves": 4}.items() if key in fields}
    selector = secim.Selector.named({"use": name, **options})
    for x in rng.normal(size=(6, 100)):
        y = x + rng.normal(0, 0.5, 100) > 0
        data = training_data(np.c_[x, scale * x + shift], y, metric="neg_log_loss")
        assert data.select(selector).columns[0] == "x0"


@pytest.mark.parametrize(
    ("selector", "words"),
    [
        ({"use": "f-test", "fdr": 0.01}, "none passes the threshold"),
        ("fcbf", "than chance"),
        ("johnson", 'MDL found no cut that helps to tell the classes apart. Try discretise = "q'),
        ({"use": "reducts", "pick": "core", "discretise": "quantile"}, "none is in every reduct"),
        ({"use": "stability", "halves": 20, "min_share": 1}, "the steadiest in"),
        ({"use": "lasso", "alpha": 9}, "alpha = 9 sets every weight to zero"),
        ({"use": "importance", "min_share": 0.9}, "the largest share is"),
        ({"use": "boruta", "max_rounds": 3}, "none was confirmed"),
        ({"use": "chain", "steps": ["fcbf", "forward"]}, "in step 1 (fcbf), once cut by MDL"),
        ({"use": "vote", "selectors": ["fcbf", "f-test"]}, "chosen by 2 of the 2"),
    ],
)
def test_an_empty_selection_says_why(selector, words):
    X, y = np.random.default_rng(0).normal(size=(200, 30)), np.arange(200) % 5
    row = secim.run(spec_of({"it": selector}), pl.DataFrame(X).with_columns(y=y), jobs=1)["it"]
    with collecting_notes() as notes:
        secim.Select(selector).fit(X, y)
    assert row.columns == ()
    assert row.notes[-1] == notes[-1]
    assert notes[-1].startswith("no column was chosen: ")
    assert words in notes[-1]


@pytest.mark.parametrize("key", ["keep", "start"])
@pytest.mark.parametrize("first", [{"use": "f-test", "k": 1}, {"use": "fixed", "columns": []}])
def test_a_chain_hands_on_the_columns_that_a_later_step_names(key, first):
    frame, search = mixed_frame(), {"use": "forward", key: ["noise"]}
    for last in (search, {"use": "best-of", "selectors": [search]}):
        chain = secim.Select("chain", steps=[first, {"use": "variance", "k": 1}, last])
        assert "noise" in chain.fit(frame.drop("y"), frame["y"]).selection_.columns
