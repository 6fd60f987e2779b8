"""Make the comparisons that comparisons.md declares, from the run folders."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import ccfbench
from ccfbench.analysis.stats.evidence import Evidence
from ccfbench.analysis.stats.holm import holm, last_level
from ccfbench.analysis.stats.judge import quantile, verdict

ALPHA, ROPE = 0.05, 0.01
AP = "average_precision"
CLASSIFIERS = {"lr": "LR", "rf": "RF", "lightgbm": "LightGBM", "mlp": "MLP"}
SAMPLERS = {"smote": "SMOTE", "rus": "Undersampling"}
PAPERS = {"raa-gan-pipeline": "RAA + GAN", "ocsodl-ccfd": "OCSO + BiGRU", "none + dqn": "DQN"}
RIVALS = {"xgboost-stock": "stock", "xgboost": "stabilised", "xgboost-tuned": "tuned"}
# The run, its protocol, the sampler, and the column that holds the leaked score.
LEAKS = {
    "SMOTE before the split": ("leaky-resampling", "leaky", "smote", AP),
    "The same, on real test rows alone": ("leaky-resampling", "leaky", "smote", f"real_{AP}"),
    "Undersampling before the split": ("leaky-resampling", "leaky", "rus", AP),
    "Scoring the training rows too": ("leaky-scoring", "leaky-scoring", "none", AP),
    "Scaling before the split": ("leaky-scaling", "leaky-scaling", "none", AP),
}


@dataclass(frozen=True)
class Estimate:
    """A mean or a difference, with its standard error and degrees of freedom."""

    value: float
    error: float
    df: float

    @classmethod
    def of(cls, evidence, method, other=None):
        columns = [np.array([evidence.column[name]]) for name in (method, other) if name]
        return cls(*(float(each[0]) for each in evidence.estimate(*columns)))

    @classmethod
    def over_splits(cls, scores):
        """By the corrected t-test, for the folds of one cross-validation."""
        overlap = 1 / (len(scores) - 1)
        return cls.of(Evidence.from_splits(["it"], np.array(scores)[:, None], overlap), "it")

    @classmethod
    def over_data_sets(cls, differences):
        return cls(differences.mean(), stats.sem(differences), len(differences) - 1)

    def less(self, other):
        """Welch's difference, for scores on different test rows."""
        variance = self.error**2 + other.error**2
        df = variance**2 / (self.error**4 / self.df + other.error**4 / other.df)
        return Estimate(self.value - other.value, variance**0.5, df)


class Runs:
    def __init__(self, folder):
        self.load = cache(lambda name: ccfbench.load(Path(folder, name)))
        self.judges = cache(lambda name, metric: self.load(name).compare(metric).judges)

    def evidence(self, run, metric=AP):
        return {name: judge.evidence for name, judge in self.judges(run, metric).items()}

    def means(self, run, methods, metric=AP):
        """Return each data set's mean over its splits and over the methods."""
        cells = self.load(run).table.query("method in @methods")
        return (
            cells.groupby(["dataset", "method"])[metric].mean().unstack().mean(axis=1, skipna=False)
        )

    def splits(self, run, protocol, dataset, method, column=AP):
        wanted = "protocol == @protocol and dataset == @dataset and method == @method"
        return self.load(run).table.query(wanted).sort_values("fold")[column].to_numpy()


def four(sampler, threshold=""):
    return [f"{sampler} + {classifier}{threshold}" for classifier in CLASSIFIERS]


def across(gains):
    """A sampler is skipped on a data set that is balanced already, which then does not count."""
    gains = gains.dropna()
    return f"{len(gains)} data sets", Estimate.over_data_sets(gains)


def matters(runs):
    for dataset, evidence in runs.evidence("features").items():
        history = Estimate.of(evidence, "history + none + lightgbm", "none + lightgbm")
        yield "History features", "none", dataset, history
    boosted, linear = (runs.means("suite", [f"none + {name}"]) for name in ("lightgbm", "lr"))
    yield "Tuned LightGBM", "tuned LR", *across(boosted - linear)
    tuned = runs.means("suite", four("none"))
    yield "Tuning", "default settings", *across(tuned - runs.means("untuned", four("none")))
    for sampler, label in SAMPLERS.items():
        yield label, "none, both tuned", *across(runs.means("suite", four(sampler)) - tuned)


def resampling(runs):
    european = runs.evidence("suite", "f1")["european"]
    for sampler, label in SAMPLERS.items():
        ours, theirs = (runs.means("suite", four(s, " @ f1"), "f1") for s in (sampler, "none"))
        yield label, "mean of the four", *across(ours - theirs)
        for classifier, name in CLASSIFIERS.items():
            pair = (f"{each} + {classifier} @ f1" for each in (sampler, "none"))
            yield label, name, "european", Estimate.of(european, *pair)


def papers(runs):
    for method, label in PAPERS.items():
        for rival, kind in RIVALS.items():
            for dataset, evidence in runs.evidence("findings").items():
                yield label, kind, dataset, Estimate.of(evidence, method, f"none + {rival}")


def leaks(runs):
    for label, (run, protocol, sampler, column) in LEAKS.items():
        for dataset, honest in runs.evidence("leaky-resampling").items():
            for classifier in ("rf", "xgboost"):
                method = f"{sampler} + {classifier}"
                leaked = runs.splits(run, protocol, dataset, method, column)
                if protocol == "leaky-scaling":  # The test rows are the same, so the splits pair.
                    gains = leaked - runs.splits("leaky-resampling", "honest", dataset, method)
                    gain = Estimate.over_splits(gains)
                else:
                    gain = Estimate.over_splits(leaked).less(Estimate.of(honest, method))
                yield label, classifier, dataset, gain
    for dataset, honest in runs.evidence("features").items():
        leaked = runs.splits("leaky-history", "leaky-history", dataset, "none + lightgbm")
        gain = Estimate.over_splits(leaked).less(Estimate.of(honest, "history + none + lightgbm"))
        yield "Shuffling rows that have history", "lightgbm", dataset, gain


def judged(question, runs):
    """Return a question's rows, with Holm's correction over them."""
    rows = list(question(runs))
    table = pd.DataFrame([row[:3] for row in rows], columns=["subject", "against", "data"])
    gain, error, df = np.array([(e.value, e.error, e.df) for *_, e in rows]).T
    t = np.divide(gain, error, out=np.zeros(len(gain)), where=error > 0)
    adjusted = holm(2 * stats.t.sf(abs(t), df))
    half, margin = (quantile(df, level) * error for level in (ALPHA, last_level(adjusted, ALPHA)))
    verdicts = [verdict(*each, ROPE) for each in zip(gain, margin, adjusted <= ALPHA, strict=True)]
    table.insert(0, "question", question.__name__)
    return table.assign(
        difference=gain, low=gain - half, high=gain + half, p_adjusted=adjusted, verdict=verdicts
    )


def comparisons(folder):
    """Return a row for each declared comparison."""
    runs = Runs(folder)
    return pd.concat(judged(question, runs) for question in (matters, resampling, papers, leaks))
