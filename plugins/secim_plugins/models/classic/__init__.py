"""Neighbours, naive Bayes and the linear models."""

import secim
from secim_plugins.models.classic.knn import Knn
from secim_plugins.models.classic.lda import Lda
from secim_plugins.models.classic.logistic import Logistic
from secim_plugins.models.classic.naive_bayes import NaiveBayes
from secim_plugins.models.classic.ridge import Ridge


@secim.hookimpl
def secim_models() -> list[type[secim.Model]]:
    return secim.Model.among(globals())
