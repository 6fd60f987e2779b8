"""What each fit still needs, judged from the run folder, and storing what comes back."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

from ccfbench.base.digests import digest
from ccfbench.base.identity import Identity
from ccfbench.execution.evaluate import failed_cell
from ccfbench.execution.graph import Work
from ccfbench.execution.identities import Identities
from ccfbench.execution.jobs import CellJob, Done, Failure, Outcome, Scored, TrainJob
from ccfbench.plan.analyst import explained_models, incumbent_of
from ccfbench.plan.fits import Fit
from ccfbench.plan.plan import Plan
from ccfbench.store.folder import Folder
from ccfbench.store.records import SETTLED, Evaluation, HeldOut, Listed, Prediction


@dataclass(eq=False)
class Account:
    """A fit with its identities, what it needed when the run began, and what it has now."""

    fit: Fit
    main: Identity
    validation: Identity | None
    evaluation_key: str
    work: Work | None = None
    evaluation: Evaluation | None = None


class Ledger:
    """Compares a plan's fits with the stored results. No stored scores are computed again.

    Attributes
    ----------
    accounts
        One for each fit of the plan. Two names for the same method share theirs.
    """

    def __init__(self, plan: Plan, folder: Folder, others: tuple[Folder, ...] = ()) -> None:
        self.folder, self.scoring, self.keep_scores = folder, plan.scoring, plan.grid.keep_scores
        self.accounts: dict[Fit, Account] = {}
        self._others = others
        self._has_rows = cache(lambda source, key: source.has(HeldOut, key))
        self._written_rows: set[str] = set()
        self._sources: dict[str, Folder] = {}
        self._validations: dict[Fit, Scored | Failure] = {}
        self._explained = explained_models(plan.grid.importance, plan.models)
        self._incumbent = incumbent_of(plan.sources)
        identities, by_key = Identities(plan), {}
        for fit in plan.fits:
            main = identities.of(fit.main)
            second = identities.of(fit.validation) if fit.validation else None
            key = digest(
                main.key, second and second.key, self.scoring.key, *self._extras(fit).items()
            )
            if key not in by_key:
                by_key[key] = self._opened(Account(fit, main, second, key))
            self.accounts[fit] = by_key[key]

    @property
    def work(self) -> list[Work]:
        return [account.work for account in dict.fromkeys(self.accounts.values()) if account.work]

    def _extras(self, fit: Fit) -> dict[str, Any]:
        """Return the fields of `CellJob` that only some fits of a grid have."""
        extras: dict[str, Any] = {}
        cutoff = self.scoring.options.present_cutoff
        if cutoff is not None and fit.model.learner.column == self._incumbent:
            extras["present_cutoff"] = cutoff
        if fit.model.name in self._explained and not fit.protocol.resamples_first:
            extras["explained"] = True
        return extras

    def _is_whole(self, source: Folder, key: str, with_scores: bool) -> bool:
        prediction = source.read(Prediction, key, arrays=False)
        if prediction is None:
            return False
        if not prediction.kept:
            return not with_scores
        return all(self._has_rows(source, rows) for rows in prediction.held.values())

    def _is_available(self, identity: Identity) -> bool:
        """Whether this folder, or one to reuse, holds a training's scores."""
        for source in (self.folder, *self._others):
            if self._is_whole(source, identity.key, with_scores=True):
                self._sources[identity.key] = source
                return True
        return False

    def _serves(self, stored: Evaluation, account: Account) -> bool:
        """Whether an evaluation is final, and any scores behind it are still there."""
        if not stored.settled:
            return False
        if not stored.has_scores:
            return True
        return self._is_whole(self.folder, account.main.key, self.keep_scores)

    def _opened(self, account: Account) -> Account:
        stored = self.folder.read(Evaluation, account.evaluation_key, arrays=False)
        if stored and self._serves(stored, account):
            account.evaluation = stored
            return account
        second = account.validation is not None and not self._is_available(account.validation)
        # Importances need the fitted method, which is never stored.
        main = "explained" in self._extras(account.fit) or not self._is_available(account.main)
        account.work = Work(account.fit, main=main, validation=second)
        return account

    def _stored(self, identity: Identity) -> Scored | Failure:
        source = self._sources[identity.key]
        lost = Failure("failed", "Its stored scores were removed during the run.")
        prediction = source.read(Prediction, identity.key)
        if prediction is None:
            return lost
        held = {}
        for name, key in prediction.held.items():
            rows = source.read(HeldOut, key)
            if rows is None:
                return lost
            held[name] = rows
        scored = Scored(prediction, held)
        if source is not self.folder:
            self._write(identity, scored)
        return scored

    def job(self, work: Work, last: bool, threads: int) -> TrainJob | CellJob | Failure:
        """Return the job for a fit's second training, or its `last`, which evaluates."""
        fit, account = work.fit, self.accounts[work.fit]
        if not last:
            assert fit.validation and account.validation
            return TrainJob(fit.validation, account.validation, threads)
        main: TrainJob | Scored | Failure
        if work.main:
            main = TrainJob(fit.main, account.main, threads)
        else:
            main = self._stored(account.main)
        validation = self._validations.pop(fit, None)
        if validation is None and account.validation:
            validation = self._stored(account.validation)
        if isinstance(main, Failure):
            return main
        data, leaky = fit.main.stage.start.data, fit.protocol.resamples_first
        return CellJob(data, self.scoring, leaky, main, validation, **self._extras(fit))

    def _write(self, identity: Identity, scored: Scored) -> None:
        prediction = scored.prediction
        if not self.keep_scores:
            self.folder.write(
                identity.key, prediction.model_copy(update={"kept": False, "arrays": {}})
            )
            return
        for name, key in prediction.held.items():
            if key not in self._written_rows:
                self.folder.write(key, scored.held[name])
                self._written_rows.add(key)
        self.folder.write(identity.key, prediction)

    def store(self, work: Work, last: bool, outcome: Outcome) -> None:
        """Record the outcome of a job from `job`, or of a stage that it needed."""
        account = self.accounts[work.fit]
        identity = account.main if last else account.validation
        scored = outcome.scored if isinstance(outcome, Done) else None
        if scored and identity:
            self._write(identity, scored)
        if not last:
            second = outcome if isinstance(outcome, Failure) else outcome.scored
            assert second is not None
            self._validations[work.fit] = second
            return
        self._validations.pop(work.fit, None)
        if isinstance(outcome, Failure):
            cells = dict.fromkeys(self.scoring.thresholds, failed_cell(outcome))
            evaluation = Evaluation(cells=cells, traceback=outcome.traceback)
        else:
            assert outcome.evaluation is not None
            evaluation = outcome.evaluation
        self.folder.write(account.evaluation_key, evaluation)
        account.evaluation = evaluation.model_copy(update={"arrays": {}})

    def listed(self) -> list[Listed]:
        return [
            Listed(
                *fit.place, account.main.key, account.evaluation_key, account.evaluation is not None
            )
            for fit, account in self.accounts.items()
        ]

    def is_refitted(self, account: Account, threshold: str) -> bool:
        work = account.work
        if work is None:
            return False
        return work.main or (work.validation and self.scoring.needs_validation(threshold))

    def tally(self) -> Counter[str]:
        """Count cells as computed, reused, skipped, failed or pending."""

        def fate(account: Account, threshold: str) -> str:
            if account.evaluation is None:
                return "pending"
            status = account.evaluation.cells[threshold].status
            if status != "ok":
                return status if status in SETTLED else "failed"
            return "computed" if self.is_refitted(account, threshold) else "reused"

        return Counter(
            fate(a, name) for a in self.accounts.values() for name in self.scoring.thresholds
        )
