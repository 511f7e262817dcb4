"""The built-in models."""

import secim
from secim_plugins.models.auto import Auto
from secim_plugins.models.boosting import Boosting
from secim_plugins.models.linear.least_squares import Lda, Ridge
from secim_plugins.models.linear.logistic import Logistic
from secim_plugins.models.naive_bayes import NaiveBayes
from secim_plugins.models.neighbours.knn import Knn
from secim_plugins.models.rules import Rules
from secim_plugins.models.trees.tree import Forest, Tree


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return secim.Model.among(globals())
