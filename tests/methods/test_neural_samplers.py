"""Samplers that generate frauds with a network."""

import numpy as np
import pytest

from ccfbench.base.errors import NotApplicable
from ccfbench.methods.samplers.da_smote import DASMOTE
from ccfbench.methods.samplers.deep_smote import DeepSMOTE
from ccfbench.methods.samplers.vae import VAESampler


@pytest.mark.parametrize("sampler", [VAESampler, DASMOTE])
def test_new_rows_have_the_frauds_mean_and_real_variance(sampler):
    y = np.repeat([0, 1], [1500, 120])
    X = np.random.default_rng(0).normal(size=(len(y), 4))
    X[y == 1] = X[y == 1] * [1, 10, 0.1, 0] + [5, -50, 2, 3]
    resampled, labels = sampler(random_state=0).fit_resample(X, y)
    assert np.bincount(labels).tolist() == [1500, 1500]
    np.testing.assert_array_equal(resampled[: len(X)], X)

    new, frauds = resampled[len(X) :, :3], X[y == 1, :3]
    assert (abs(new.mean(axis=0) - frauds.mean(axis=0)) < 0.5 * frauds.std(axis=0)).all()
    assert (new.std(axis=0) > 0.4 * frauds.std(axis=0)).all()
    assert (resampled[len(X) :, 3] == 3).all()


@pytest.mark.parametrize(("give_position", "share"), [(False, 1.0), (True, 0.5)])
def test_deep_smote_learns_the_midpoint_unless_told_the_position(give_position, share):
    y = np.repeat([0, 1], [600, 2])
    X = np.zeros((len(y), 2))
    X[-2:] = [[10, 10], [20, 30]]
    sampler = DeepSMOTE(n_pairs=2000, epochs=60, give_position=give_position, random_state=0)
    new = sampler.fit_resample(X, y)[0][len(X) :]
    nearest = np.linalg.norm(new[:, None] - [[15, 20], *X[-2:]], axis=2).argmin(axis=1)
    assert (nearest == 0).mean() == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize(
    "sampler", [VAESampler(epochs=2), DeepSMOTE(n_pairs=50, epochs=1), DASMOTE(max_updates=2)]
)
class TestEveryGenerator:
    def test_the_seed_alone_decides_the_rows(self, sampler):
        X, y = np.random.default_rng(0).normal(size=(30, 2)), np.repeat([0, 1], [24, 6])
        first, again, other = (
            sampler.set_params(random_state=seed).fit_resample(X, y)[0] for seed in (0, 0, 1)
        )
        np.testing.assert_array_equal(first, again)
        assert not np.array_equal(first, other)

    def test_one_distinct_fraud_is_too_few(self, sampler):
        y = np.repeat([0, 1], [10, 3])
        with pytest.raises(NotApplicable, match="one distinct fraud"):
            sampler.fit_resample(y[:, None].astype(float), y)
