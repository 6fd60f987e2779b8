"""Choosing a method's parameters on inner folds, before it is fitted."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ccfbench.base.errors import NotApplicable
from ccfbench.pipeline.decision import Scores
from ccfbench.pipeline.fit import Trained, fit, plain
from ccfbench.pipeline.measuring import decision_arguments, measure, score_arguments
from ccfbench.pipeline.scratch import Scratch
from ccfbench.plan.fits import Search, Training
from ccfbench.plan.spaces import CLASSIFIER, Choice

DEFAULTS: Choice = {}


@dataclass(frozen=True)
class Searched:
    """The outcome of a search. `scores` holds each complete trial's, the defaults' first."""

    choice: Choice
    scores: list[float]
    notes: list[str]
    seconds: float


class Trials:
    """Scores a search's candidates, and remembers them."""

    def __init__(self, search: Search, scratch: Scratch) -> None:
        self.search, self.scratch = search, scratch
        self.tuner = search.tuning.tuner.build(search.seed)
        self.complete: list[tuple[Choice, list[float]]] = []
        self.failures: list[str] = []
        self.thinned = False
        self.brief = self._brief_parameters()

    def _brief_parameters(self) -> dict[str, Any]:
        """Return what makes a network train for the tuner's few epochs."""
        classifier = self.search.folds[0].learner.classifier
        assert classifier is not None
        entry, epochs = classifier.entry, self.tuner.candidate_epochs
        if not (epochs and entry.epochs_parameter):
            return {}
        return {entry.epochs_parameter: epochs, entry.validation_switch: False}

    def loss(self, score: float) -> float:
        return 1 - score if self.search.metric.higher_is_better else score

    def score(self, choice: Choice, fold: Training, in_full: bool = False) -> float:
        """Return a candidate's metric on a fold's validation rows."""
        max_rows = None if in_full else self.tuner.max_rows
        if not in_full:
            choice = choice | {CLASSIFIER: choice.get(CLASSIFIER, {}) | self.brief}
        trained = fit(fold, self.scratch, choice, max_rows=max_rows)
        self.thinned |= bool(max_rows and trained.facts.n_resampled > max_rows)
        held = trained.held["validation"]
        # On a large table, every k-th legitimate row is scored, and counts k times.
        stride = math.ceil(len(held.y) / max_rows) if max_rows else 1
        at = np.flatnonzero((held.y == 1) | (np.cumsum(held.y == 0) % stride == 0))
        found = trained.method.score_encoded(held.matrix.take(at))
        again = np.repeat(np.arange(len(at)), np.where(held.y[at] == 1, 1, stride))
        values, flagged = (a if a is None else a[again] for a in (found.values, found.flagged))
        y, rows = held.y[at][again], held.rows[at][again]
        dataset, metric = self.scratch.dataset(fold.stage.start.data), self.search.metric
        scores = Scores(values, flagged, found.probabilities)
        known = score_arguments(rows, y, scores, dataset, self.search.options)
        value = measure(metric, known | decision_arguments(y, flagged))
        if math.isnan(value):
            raise NotApplicable(f"{metric.label} is undefined here, and cannot be tuned for.")
        return value

    def run(self, choice: Choice) -> Iterator[float]:
        """Yield a candidate's mean loss after each fold. A tuner may stop asking."""
        known = next((scores for tried, scores in self.complete if tried == choice), None)
        scores: list[float] = []
        for index, fold in enumerate(self.search.folds):
            scores.append(known[index] if known else self.score(choice, fold))
            if len(scores) == len(self.search.folds):
                self.complete.append((choice, scores))
            yield self.loss(float(np.mean(scores)))

    def objective(self, point: np.ndarray) -> Iterator[float]:
        """Run the candidate at a point of the unit cube. One that cannot be fitted loses."""
        try:
            yield from self.run(self.search.tuning.choice(point))
        except NotApplicable:
            return
        except (ValueError, RuntimeError, ArithmeticError) as error:
            self.failures.append(f"{type(error).__name__}: {error}".splitlines()[0])

    def winner(self) -> Choice:
        """Return the best candidate, unless it was cut short and the defaults beat it in full."""
        best, _ = min(self.complete, key=lambda trial: self.loss(float(np.mean(trial[1]))))
        if best and (self.thinned or self.brief):
            last = self.search.folds[-1]
            ours, theirs = (self.loss(self.score(c, last, in_full=True)) for c in (best, DEFAULTS))
            return best if ours < theirs else DEFAULTS
        return best


def _search(search: Search, scratch: Scratch) -> Searched:
    began, trials = time.process_time(), Trials(search, scratch)
    list(trials.run(DEFAULTS))  # The defaults run every fold, and are never pruned.
    trials.tuner.search(trials.objective, len(search.tuning.axes))
    choice, notes = trials.winner(), []
    if trials.thinned:
        notes.append(f"The tuner's candidates trained on {trials.tuner.max_rows:,} rows")
    if trials.failures:
        notes.append(
            f"{len(trials.failures)} candidates failed, the first with {trials.failures[0]}"
        )
    scores = [float(np.mean(scores)) for _, scores in trials.complete]
    return Searched(choice, scores, notes, time.process_time() - began)


def train(training: Training, scratch: Scratch, threads: int = 1) -> Trained:
    """Fit a method, after its search if it has one. Both trainings of a fit share the search."""
    search = training.search
    if search is None:
        return fit(training, scratch, threads=threads)
    found: Searched = scratch.get(search.key, lambda: _search(search, scratch))
    trained = fit(training, scratch, found.choice, threads)
    best = np.maximum if search.metric.higher_is_better else np.minimum
    chosen = {
        axis.label: found.choice[axis.part][axis.name] if found.choice else "default"
        for axis in search.tuning.axes
    }
    facts = replace(
        trained.facts,
        fit_seconds=trained.facts.fit_seconds + found.seconds,
        search_seconds=found.seconds,
        notes=trained.facts.notes + found.notes,
        details=trained.facts.details | plain(chosen),
        history={
            "candidate": list(range(1, len(found.scores) + 1)),
            search.metric.name: found.scores,
            "best_so_far": best.accumulate(found.scores).tolist(),
        },
    )
    return replace(trained, facts=facts)
