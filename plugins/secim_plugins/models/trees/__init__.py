"""The decision tree, and the forest made of it."""

import secim

from .forest import Forest
from .tree import Tree


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return secim.Model.among(globals())
