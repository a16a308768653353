"""An experiment with one cheap model, for tests of what happens around training."""

from lmde_core.study.recipes import changed
from tests.support import QUICK
from webapp.experiments.launch import launch
from webapp.experiments.models import Experiment

BRIEF = changed(QUICK, {"models": ["logistic"], "variances": [1.0]})


def train(dataset, user, broker):
    experiment = launch(dataset, user, BRIEF)
    broker.drain()
    return Experiment.objects.get(pk=experiment.pk)
