"""A classifier that several cells contain is fitted once."""

import time

import numpy as np

from ccfbench.execution.graph import TaskGraph, Work
from ccfbench.pipeline import fit, stages
from ccfbench.pipeline.learning import learn
from ccfbench.pipeline.scratch import Scratch
from ccfbench.plan.grid import Grid
from ccfbench.plan.plan import Plan

CLASSIFIERS = ["rf", "gbm", "vote-rf-gbt", "vote-dt-gbt"]


def test_each_member_is_fitted_once_and_counts_in_every_cells_seconds(monkeypatch):
    fitted = []

    def counted(classifier, *arguments):
        fitted.append(classifier.name)
        # A clock that only these fits move: by 100 seconds for a member, and 1 for a vote.
        ticks = iter([0, 1 if "vote" in classifier.name else 100])
        with monkeypatch.context() as patch:
            patch.setattr(time, "process_time", lambda: next(ticks))
            return learn(classifier, *arguments)

    monkeypatch.setattr(fit, "learn", counted)
    monkeypatch.setattr(stages, "learn", counted)
    datasets = [{"use": "sim-mixed", "max_rows": 2000}]
    plan = Plan.of(Grid(datasets=datasets, classifiers=CLASSIFIERS, split={"holdout": 0.3}))
    plan.survey(load=True)
    with Scratch.in_this_process() as scratch:
        scratch.put(plan.data[0].key, plan.data[0].dataset)
        seconds = [fit.fit(each.main, scratch).facts.fit_seconds for each in plan.fits]
    assert sorted(fitted) == sorted([*CLASSIFIERS, "dt"])
    assert seconds == [100, 100, 201, 201]
    tasks = TaskGraph(plan, (Work(each, True, False) for each in plan.fits)).tasks()
    assert [task.waiting for task in tasks if task.work] == [2, 2, 3, 3]


def test_sharing_changes_no_cell(run, blobs):
    def scores(results, classifier):
        return results.scores(method=f"smote + {classifier}").score.to_numpy()

    frame = blobs(gap=1)
    together = run(frame, samplers=["smote"], classifiers=CLASSIFIERS)
    alone = run(frame, samplers=["smote"], classifiers=["rf"], out="alone")
    np.testing.assert_array_equal(scores(together, "rf"), scores(alone, "rf"))
    assert set(alone.table.key) <= set(together.table.key)
    both = np.minimum(scores(together, "rf"), scores(together, "gbm"))
    np.testing.assert_array_equal(scores(together, "vote-rf-gbt"), both)
