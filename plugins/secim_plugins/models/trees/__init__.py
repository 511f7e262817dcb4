"""The decision tree, and the forest made of it."""

import secim
from secim_plugins.models.trees.forest import Forest
from secim_plugins.models.trees.tree import Tree


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return secim.Model.among(globals())
