"""Our layers' outputs and gradients, against torch's automatic ones."""

import pickle
from copy import deepcopy
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ccfbench.methods.classifiers.gan import GANClassifier
from ccfbench.methods.neural.convolution import convolution
from ccfbench.methods.neural.descent import Descent
from ccfbench.methods.neural.gru import SummedBiGRU
from ccfbench.methods.neural.layers import RELU, Dropout, Network, perceptron
from ccfbench.methods.neural.positions import Positions
from ccfbench.methods.neural.product import product
from ccfbench.methods.samplers import vae

torch = pytest.importorskip("torch")
functional = torch.nn.functional


def normal(*shape, seed=1):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def tracked(arrays):
    return [torch.tensor(values, requires_grad=True) for values in arrays]


def assert_close(ours, theirs):
    torch.testing.assert_close([torch.tensor(values) for values in ours], list(theirs))


def dense(x, parameters, leak=0.0):
    *hidden, (weight, bias) = zip(parameters[::2], parameters[1::2], strict=True)
    for inner_weight, inner_bias in hidden:
        x = functional.leaky_relu(x @ inner_weight + inner_bias, leak)
    return x @ weight + bias


def check(layers, x, reference):
    """Compare a network's outputs and gradients with those of `reference(x, parameters)`."""
    network = Network(*layers)
    for seed, values in enumerate(network.parameters):
        values += 0.1 * normal(*values.shape, seed=seed)
    leaves = tracked([x, *network.parameters])
    expected = reference(leaves[0], leaves[1:])
    direction = normal(*expected.shape, seed=2)
    gradients = torch.autograd.grad(expected, leaves, torch.tensor(direction))
    assert_close([network.outputs(x), network.forward(x)], [expected, expected])
    assert_close([network.input_gradient(direction.copy())], gradients[:1])
    network.forward(x)
    assert_close(network.parameter_gradients(direction.copy()), gradients[1:])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(1, 20), st.integers(1, 300), st.integers(1, 140), st.booleans(), st.booleans())
def test_the_product_is_numpys_and_writes_nowhere_else(height, depth, width, turned, in_place):
    a = normal(depth, height).T if turned else normal(height, depth)
    b, around = normal(depth, width, seed=2), normal(height + 2, width + 2, seed=3)
    out, expected = around[1:-1, 1:-1], around.copy()
    start = out if in_place else normal(1, width, seed=4)
    sums = start + a.astype(float) @ b
    expected[1:-1, 1:-1] = np.where(sums > 0, sums, 0.2 * sums)
    product(a, b, start, out, 0.2)
    np.testing.assert_allclose(around, expected, atol=1e-4)


def test_the_product_refuses_shapes_that_do_not_match():
    with pytest.raises(ValueError, match="shapes"):
        product(normal(2, 3), normal(4, 5), normal(1, 5), normal(2, 5), 1.0)


@pytest.mark.parametrize("leak", [0, 0.2])
def test_a_perceptron(leak):
    layers = perceptron([3, 6, 5, 2], np.random.default_rng(0), leak)
    check(layers, normal(16, 3), lambda x, parameters: dense(x, parameters, leak))


@pytest.mark.parametrize("positions", [1, 5])
def test_two_convolutions(positions):
    def reference(x, parameters):
        x = x[:, None]
        for weight, bias in zip(parameters[::2], parameters[1::2], strict=True):
            kernel = weight.view(3, -1, bias.numel()).permute(2, 1, 0)
            x = functional.conv1d(x, kernel, bias[0], padding=1).relu()
        return x.mT.flatten(1)

    rng = np.random.default_rng(0)
    layers = [*convolution(positions, 1, 3, rng), *convolution(positions, 3, 6, rng)]
    check(layers, normal(7, positions), reference)


def test_the_bigru_follows_the_printed_equations():
    def reference(x, parameters):
        total = 0
        for (update, reset, new), features in zip(parameters, (x.T, x.T.flip(0)), strict=True):
            h = torch.zeros(len(x), 4)
            for feature in features:
                inputs = torch.column_stack([feature, torch.ones_like(feature)])
                z, r = (torch.sigmoid(torch.hstack([h, inputs]) @ w) for w in (update, reset))
                h = (1 - z) * h + z * torch.tanh(torch.hstack([r * h, inputs]) @ new)
            total = total + h
        return total

    check([SummedBiGRU(4, np.random.default_rng(0))], normal(7, 5), reference)


def test_merged_positions():
    def reference(x, parameters):
        weighted = x * parameters[0]
        return torch.column_stack([weighted[:, :3].sum(dim=1), weighted[:, 3]])

    x = normal(8, 4)
    check([Positions(np.array([0, 0, 0, 1]), x, np.arange(8) % 2)], x, reference)


def test_dropout_keeps_the_mean_and_drops_the_same_gradients():
    network, ones = Network(Dropout(0.2, np.random.default_rng(0))), np.ones((200, 101), np.float32)
    dropped = network.forward(ones.copy())
    assert (dropped == 0).mean() == pytest.approx(0.2, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)
    np.testing.assert_array_equal(network.input_gradient(ones.copy()), dropped)
    again = network.forward(ones.copy())
    assert ((dropped == 0) & (again == 0)).mean() == pytest.approx(0.04, abs=0.005)


def test_the_gans_two_losses():
    rng, y = np.random.default_rng(0), np.arange(500) % 10 // 9
    game = GANClassifier()._learner(normal(500, 2), y, rng)
    batch, found = next(game.batches), []
    game.batches = iter([batch])
    game.descent = game.generator_descent = SimpleNamespace(follow=found.extend)
    judge, forger = tracked(game.network.parameters), tracked(game.generator.parameters)
    noise = torch.tensor(deepcopy(rng).standard_normal((128, 32), np.float32))
    game.update()

    real, labels, weights = map(torch.tensor, batch)
    logits = dense(dense(noise, forger), judge, 0.2)
    on_real = functional.cross_entropy(dense(real, judge, 0.2), labels.long(), reduction="none")
    judging = on_real @ weights + functional.cross_entropy(logits, torch.full([128], 2))
    forging = -logits.softmax(dim=1)[:, :2].sum(dim=1).log().mean()
    expected = torch.autograd.grad(judging, judge, retain_graph=True)
    assert_close(found, expected + torch.autograd.grad(forging, forger))


def test_the_autoencoders_loss():
    rng, real, noise = np.random.default_rng(0), normal(9, 3), normal(9, 2, seed=2)
    encoder, decoder = (Network(*perceptron(widths, rng)) for widths in ([3, 5, 4], [2, 5, 3]))
    leaves = tracked(encoder.parameters + decoder.parameters)
    mean, log_variance = dense(torch.tensor(real), leaves[:4]).chunk(2, dim=1)
    code = mean + (log_variance / 2).exp() * torch.tensor(noise)
    error = dense(code, leaves[4:]) - torch.tensor(real)
    divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum() / 2
    expected = torch.autograd.grad(((error**2).sum() + divergence) / 9, leaves)
    assert_close(vae.gradients(encoder, decoder, real, noise), expected)


@pytest.mark.parametrize("name", ["adam", "rmsprop"])
def test_steps_match_torchs_own_optimisers(name):
    ours = [normal(3, 5)]
    descent, theirs = Descent(ours, name, 0.01), tracked(ours)
    reference = {
        "adam": torch.optim.Adam(theirs, lr=0.01),
        "rmsprop": torch.optim.RMSprop(theirs, lr=0.01, alpha=0.9),
    }[name]
    for seed in range(5):
        theirs[0].grad = torch.tensor(normal(3, 5, seed=seed))
        descent.follow([theirs[0].grad.numpy()])
        reference.step()
    assert_close(ours, theirs)


def test_a_saved_network_holds_no_training_row():
    network, x = Network(*perceptron([3, 4, 2], np.random.default_rng(0), RELU)), normal(5, 3)
    network.parameter_gradients(network.forward(x))
    saved = pickle.dumps(network)
    assert x[0].tobytes() not in saved
    np.testing.assert_array_equal(pickle.loads(saved).outputs(x), network.outputs(x))
