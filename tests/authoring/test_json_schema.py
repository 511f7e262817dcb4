"""The JSON Schema accepts the specs that secim accepts, and refuses those that it refuses."""

from enum import Enum
from typing import Literal

import pytest
import tomli
from jsonschema import Draft7Validator
from pydantic import BaseModel, ConfigDict, Field

import secim
from secim.api.description import options_of
from secim.api.registry import Registry
from secim.authoring.json_schema import spec_schema
from secim.study.spec.loading import validated
from tests.studies import SELECTORS, quick

DATA = 'data.path = "t.csv"\ndata.target = "y"\n'
LEAST = DATA + 'selectors.a = "f-test"\n'

GOOD = [
    DATA,
    LEAST,
    LEAST + 'metric = "roc_auc"\nseed = 1\nmodel = "tree"\nsplit = "holdout"\nchecks.leak = true',
    LEAST + 'model = { use = "knn", k = 3 }\nsplit.folds = 3',
    LEAST + 'split = { use = "column", column = "part", train = 1, test = "b" }',
    LEAST + 'data.separator = ";"\ndata.ignore = ["no"]\ndata.task = "regression"',
    LEAST + 'data.use = "excel"\ndata.sheet = "Sayfa1"',
    DATA + 'selectors.a = { use = "mrmr", grid.k = [5, 10] }',
    DATA + 'selectors.a = { use = "fixed", grid.columns = [["a"], ["a", "b"]] }',
    DATA + 'selectors.a = { use = "forward", model = "tree", grid.model.max_depth = [2, 4] }',
    DATA + 'selectors.a = { use = "forward", grid.model = ["lda", { use = "knn", k = 1 }] }',
    DATA + 'selectors.a = { k = 3, grid.use = ["mrmr", "jmi"] }',
    DATA + 'selectors.a = { use = "chain", steps = ["jmi", { use = "forward", model = "lda" }] }',
]
BAD = [
    DATA + "selectors = {}",
    DATA + 'selectors.all = "f-test"',
    DATA + 'selectors.a = "fixed"',
    DATA + "selectors.a.k = 3",
    DATA + 'selectors.a.use = "nothing"',
    DATA + 'selectors.a.use = "fixed"',
    DATA + 'selectors.a = { use = "mrmr", k = 0 }',
    DATA + 'selectors.a = { use = "mrmr", floating = true }',
    DATA + 'selectors.a = { use = "mrmr", grid.k = 5 }',
    DATA + 'selectors.a = { use = "mrmr", grid.k = [0] }',
    DATA + 'selectors.a = { use = "mrmr", grid.depth = [1] }',
    DATA + 'selectors.a = { use = "forward", ties = "any" }',
    DATA + 'selectors.a = { use = "forward", model = "mrmr" }',
    DATA + 'selectors.a = { use = "chain", steps = [{ use = "jmi", grid.k = [1] }] }',
    LEAST + 'metric = "auc"',
    LEAST + "sed = 1",
    LEAST + 'model = { use = "tree", k = 3 }',
    LEAST + 'split = { use = "holdout", folds = 3 }',
    LEAST + 'split = "column"',
    LEAST + 'data.use = "parquet"\ndata.separator = ";"',
    LEAST + 'data.seperator = ";"',
    LEAST + "checks.permutations = -1",
]


@pytest.fixture(scope="module")
def registry(root):
    return Registry([root / "specs/gurultu.py"])


@pytest.fixture(scope="module")
def validator(registry):
    schema = spec_schema(registry)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


@pytest.mark.parametrize("text", GOOD)
def test_both_accept(validator, registry, text):
    validated(tomli.loads(text), registry, "spec")
    validator.validate(tomli.loads(text))


@pytest.mark.parametrize("text", BAD)
def test_both_refuse(validator, registry, text):
    with pytest.raises(secim.InputError):
        validated(tomli.loads(text), registry, "spec")
    assert not validator.is_valid(tomli.loads(text))


def test_it_accepts_every_selector_and_the_shipped_specs(validator, root):
    validator.validate(tomli.loads(DATA) | {"selectors": {name: quick(name) for name in SELECTORS}})
    for path in root.glob("specs/*.toml"):
        validator.validate(tomli.loads(path.read_text(encoding="utf-8")))


def test_unusual_options_are_described():
    class Colour(Enum):
        RED = "red"
        BLUE = "blue"

    class Node(BaseModel):
        inner: "list[Node]" = []

    class Opaque:
        pass

    class Odd(secim.Filter):
        model_config = ConfigDict(arbitrary_types_allowed=True)
        name = "odd"
        colour: Colour = Colour.RED
        edge: float | Literal["auto"] = "auto"
        judges: tuple[secim.Model, ...] = Field(min_length=2)
        judge: secim.Model = secim.Model.named({"use": "knn", "k": 1, "scale": False})
        node: Node | None = None
        opaque: Opaque | None = None

    told = {each.key: (each.values_in_words, each.default_in_words) for each in options_of(Odd)}
    assert told == {
        "max_cost": ("number, at least 0", ""),
        "k": ("integer, above 0", ""),
        "min_score": ("number", ""),
        "colour": ('"red" or "blue"', '"red"'),
        "edge": ('number or "auto"', '"auto"'),
        "judges": ("list of model, at least 2", "required"),
        "judge": ("model", '{ use = "knn", k = 1, scale = false }'),
        "node": ("table", ""),
        "opaque": ("anything", ""),
    }
