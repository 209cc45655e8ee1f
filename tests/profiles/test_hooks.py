"""A profile admits a class because of what its hooks do, so a change to one needs a new review.

After reading the changed hooks, write the record again: python tests/profiles/hooks.py > hooks.txt
"""

import importlib.metadata
import platform
import re

import hooks
import pytest
from real_loaders import tables

# The distribution whose version a profile records, where the profile has another name.
DISTRIBUTIONS = {"torch.nn": "torch", "torch.nested": "torch"}
# Only older versions of the libraries have these.
OLD = """
sklearn.compose._column_transformer._RemainderColsList sklearn.ensemble._gb_losses.BinomialDeviance
sklearn.ensemble._gb_losses.ExponentialLoss sklearn.ensemble._gb_losses.HuberLossFunction
sklearn.ensemble._gb_losses.LeastAbsoluteError sklearn.ensemble._gb_losses.LeastSquaresError
sklearn.ensemble._gb_losses.MultinomialDeviance sklearn.ensemble._gb_losses.QuantileLossFunction
sklearn.linear_model._passive_aggressive.PassiveAggressiveClassifier
sklearn.linear_model._passive_aggressive.PassiveAggressiveRegressor
sklearn.linear_model._sgd_fast.Huber sklearn.linear_model._sgd_fast.Log
sklearn.linear_model._sgd_fast.SquaredLoss sklearn.metrics._dist_metrics.ChebyshevDistance
sklearn.metrics._dist_metrics.EuclideanDistance sklearn.metrics._dist_metrics.HaversineDistance
sklearn.metrics._dist_metrics.ManhattanDistance sklearn.metrics._dist_metrics.MinkowskiDistance
sklearn.metrics._scorer._PredictScorer sklearn.metrics._scorer._ProbaScorer
sklearn.metrics._scorer._ThresholdScorer sklearn.metrics._scorer._passthrough_scorer
torch.nn.modules.linear._LinearWithBias transformers.trainer_utils.EvaluationStrategy
transformers.trainer_utils.ShardedDDPOption trl.trainer.bco_config.BCOConfig
trl.trainer.cpo_config.CPOConfig trl.trainer.dpo_config.FDivergenceType
trl.trainer.gkd_config.GKDConfig trl.trainer.nash_md_config.NashMDConfig
trl.trainer.online_dpo_config.OnlineDPOConfig trl.trainer.orpo_config.ORPOConfig
trl.trainer.ppo_config.PPOConfig trl.trainer.xpo_config.XPOConfig
"""


@pytest.fixture(scope="module")
def survey():
    return hooks.survey()


def differences(found):
    record = hooks.recorded()
    return {
        name: sorted(set(found.get(name, ["absent"])) ^ set(record.get(name, ["unreviewed"])))
        for name in found.keys() | record.keys()
        if found.get(name) != record.get(name)
    }


def test_hooks_are_those_that_were_reviewed(survey):
    assert differences(survey[0]) == {}


def test_every_current_name_resolves(survey):
    assert survey[1] == set(OLD.split())


@pytest.mark.parametrize("profile", tables.profiles(), ids=lambda profile: profile.name)
def test_the_installed_versions_are_recorded(profile):
    library, versions = DISTRIBUTIONS.get(profile.name, profile.name), {}
    for word in re.findall(r"[\w.]+", profile.versions):
        if word[0].isdigit():
            versions.setdefault(library, []).append(word)
        else:
            library = word
    assert versions
    for library, recorded in versions.items():
        if library == "python":
            assert platform.python_version().rpartition(".")[0] in recorded
        else:
            assert importlib.metadata.version(library) in recorded


def other_hook(self, state):
    vars(self).update(state)


@pytest.mark.parametrize(
    ("owner", "hook", "noticed"),
    [
        ("sklearn.svm._classes SVC", "__del__", "sklearn.svm._classes.SVC"),
        ("sklearn.svm._base BaseLibSVM", "__setstate__", "sklearn.svm._classes.SVR"),
        ("sklearn.base BaseEstimator", "__setstate__", "sklearn.pipeline.Pipeline"),
    ],
    ids=["gained", "inherited", "changed"],
)
def test_another_hook_is_noticed(monkeypatch, owner, hook, noticed):
    monkeypatch.setattr(hooks.resolve(*owner.split()), hook, other_hook, raising=False)
    assert any(hook in each for each in differences(hooks.survey()[0])[noticed])
