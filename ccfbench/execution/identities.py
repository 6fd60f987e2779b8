"""The identity of each training of a plan, which names its stored result."""

import hashlib
import json
from dataclasses import replace

import numpy as np

from ccfbench.base.digests import digest
from ccfbench.base.identity import Identity, StepId
from ccfbench.catalog.code import version
from ccfbench.pipeline import method
from ccfbench.pipeline.cuts import outer_rows
from ccfbench.plan.fits import Search, Training
from ccfbench.plan.plan import Plan
from ccfbench.plan.splitting.splits import Split
from ccfbench.plan.stages import AddFeatures, Apply, FitMember, LateCut, Stage, Start

PIPELINE_LIBRARIES = ("numpy", "scikit-learn", "scipy")


def _texts(**params: object) -> dict[str, str]:
    return {name: json.dumps(value, sort_keys=True, default=str) for name, value in params.items()}


def _stage_id(stage: Stage) -> StepId:
    match stage.operation:
        case AddFeatures(step=step, delay=delay):
            return replace(step.id, params=step.id.params | _texts(delay=delay))
        case Start(prepare=options):
            return StepId("encoding", "encoding", "", _texts(**options.model_dump()))
        case Apply(step=step, seed=seed) | FitMember(step=step, seed=seed):
            return replace(step.id, seed=seed)
        case LateCut():
            return StepId("split", "split after resampling", "", {})


def _search_id(search: Search) -> StepId:
    tuner, metric = search.tuning.tuner.id, search.metric
    constants = {name: value for name, value in search.options if name in metric.arguments}
    judged = _texts(space=list(search.tuning.space.items()), metric=metric.key, constants=constants)
    return replace(tuner, params=tuner.params | judged)


class Identities:
    """Works out identities, cutting each outer split once. The plan's data must be loaded."""

    def __init__(self, plan: Plan) -> None:
        self._datasets = {data.key: data.dataset for data in plan.data}
        self._outer: dict[tuple[str, Split], str] = {}
        self._steps: dict[Stage, StepId] = {}

    def _outer_rows(self, data: str, split: Split) -> str:
        if (data, split) not in self._outer:
            dataset = self._datasets[data]
            assert dataset is not None
            rows, total = outer_rows(split, dataset.y, dataset), hashlib.sha256()
            for part in (rows.train, *rows.held.values(), rows.labels[rows.train]):
                total.update(np.append(len(part), part).astype(np.int64).data)
            self._outer[data, split] = total.hexdigest()
        return self._outer[data, split]

    def _rows(self, training: Training) -> str:
        stage = training.stage
        # A cut of resampled rows cannot be made in advance, so its description stands for it.
        late = isinstance(stage.operation, LateCut)
        outer = repr(stage.cuts[0]) if late else self._outer_rows(stage.start.data, stage.cuts[0])
        inner = [repr(each.cuts[1:]) for each in training.stages]
        return digest(outer, inner, training.scored)

    def of(self, training: Training) -> Identity:
        for stage in training.stage.chain:
            if stage not in self._steps:
                self._steps[stage] = _stage_id(stage)
        steps, learner = [self._steps[stage] for stage in training.stage.chain], training.learner
        if not learner.shared:
            steps += map(_stage_id, training.members)
        if learner.classifier:
            steps.append(replace(learner.classifier.id, seed=training.seed))
        else:
            steps.append(StepId("scores", learner.column or "", "", {}))
        if training.search:
            steps.append(_search_id(training.search))
        libraries = {
            name: found for part in training.components for name, found in part.libraries.items()
        }
        libraries |= {name: version(name) for name in PIPELINE_LIBRARIES}
        data = training.stage.start.data
        return Identity(data, self._rows(training), tuple(steps), method.REVISION, libraries)
