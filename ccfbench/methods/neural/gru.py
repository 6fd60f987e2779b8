"""A bidirectional GRU over a row's features, as a layer on compiled steps."""

import numpy as np

from ccfbench.methods.neural import recurrence
from ccfbench.methods.neural.layers import Layer, glorot, single, times


class SummedBiGRU(Layer):
    """Reads the features one at a time in both directions, and adds the two final states.

    Each direction's weights are laid out as `recurrence` describes.
    """

    def __init__(self, units: int, rng: np.random.Generator) -> None:
        def weights() -> np.ndarray:
            state = glorot(rng, 2 * units, 3, units, units)
            feature = glorot(rng, 1 + units, 3, 1, units)
            return np.concatenate([state, feature, np.zeros_like(feature)], axis=1)

        self.units = units
        self.parameters = [weights(), weights()]

    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        rows, steps = x.shape
        inputs = np.ones((2, steps, rows, 2), np.float32)
        inputs[0, :, :, 0], inputs[1, :, :, 0] = x.T, x.T[::-1]
        traces = [
            recurrence.Trace.empty(steps if training else 1, rows, self.units) for _ in inputs
        ]
        if training:
            self.seen = inputs, traces
        ahead, back = map(recurrence.forward, inputs, self.parameters, traces)
        return ahead + back

    def settle(self, gradient: np.ndarray) -> None:
        for weights, trace in zip(self.parameters, self.seen[1], strict=True):
            recurrence.backward(gradient, single(weights[:, : self.units].mT), trace)

    def parameter_gradients(self) -> list[np.ndarray]:
        gradients = []
        for inputs, trace in zip(*self.seen, strict=True):
            parts = []
            states = trace.states, trace.states, trace.recalled
            for state, gate in zip(states, trace.gates, strict=True):
                for source in (state, inputs):
                    by_source = source.reshape(-1, source.shape[2]).T
                    parts.append(times(by_source, gate.reshape(-1, self.units)))
            gradients.append(np.concatenate(parts).reshape(3, -1, self.units))
        return gradients

    def input_gradient(self) -> np.ndarray:
        ahead, back = (
            np.einsum("gsru,gu->rs", trace.gates, weights[:, self.units])
            for weights, trace in zip(self.parameters, self.seen[1], strict=True)
        )
        return ahead + back[:, ::-1]
