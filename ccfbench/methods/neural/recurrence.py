"""The compiled steps of a GRU that reads one number at a time, forwards and back.

The first index of the weights, and of `gates`, is 0 for the update gate, 1 for the reset gate and
2 for the candidate. Weights go from (state, feature, bias) to the units.
"""

from typing import Any, NamedTuple

import numpy as np

from ccfbench.base.jit import cached_kernel
from ccfbench.methods.neural.layers import LINEAR
from ccfbench.methods.neural.product import product

_kernel: Any = cached_kernel(error_model="numpy", fastmath={"contract"})
_single = np.float32
UPDATE, RESET, CANDIDATE = range(3)


class Trace(NamedTuple):
    """What the steps computed, by step, row and unit. `recalled` is the state after its reset."""

    states: np.ndarray
    recalled: np.ndarray
    gates: np.ndarray

    @classmethod
    def empty(cls, steps: int, rows: int, units: int) -> "Trace":
        """Return room for the last `steps` steps."""
        room = np.empty((5, steps, rows, units), _single)
        return cls(room[0], room[1], room[2:])


@_kernel
def tanh(x: Any) -> Any:
    """Return tanh to single precision, in arithmetic that vectorises as the library's does not.

    It is a Padé approximant at half of `x`, then the doubling formula.
    """
    y = min(max(x, _single(-10)), _single(10)) / _single(2)
    square = y * y
    above = y * (_single(135135) + square * (_single(17325) + square * (_single(378) + square)))
    below = _single(3150) + square * _single(28)
    below = _single(135135) + square * (_single(62370) + square * below)
    return _single(2) * above * below / (above * above + below * below)


@_kernel
def forward(inputs: np.ndarray, weights: np.ndarray, trace: Trace) -> np.ndarray:
    """Return the final state. `inputs` holds the feature and a 1, by step and row."""
    rows, units, half = inputs.shape[1], weights.shape[2], _single(0.5)
    state, zeros = np.zeros(rows * units, _single), np.zeros((1, units), _single)
    for step in range(len(inputs)):
        at = step % len(trace.states)
        before, recalled = trace.states[at].ravel(), trace.recalled[at].ravel()
        update, reset = trace.gates[UPDATE, at].ravel(), trace.gates[RESET, at].ravel()
        for i in range(len(state)):
            before[i] = state[i]
        for gate in (UPDATE, RESET):
            out = trace.gates[gate, at]
            product(inputs[step], weights[gate, units:], zeros, out, LINEAR)
            product(trace.states[at], weights[gate, :units], out, out, LINEAR)
        for i in range(len(state)):
            update[i] = half + half * tanh(half * update[i])
            reset[i] = half + half * tanh(half * reset[i])
            recalled[i] = reset[i] * state[i]
        out = trace.gates[CANDIDATE, at]
        product(inputs[step], weights[CANDIDATE, units:], zeros, out, LINEAR)
        product(trace.recalled[at], weights[CANDIDATE, :units], out, out, LINEAR)
        candidate = out.ravel()
        for i in range(len(state)):
            candidate[i] = tanh(candidate[i])
            state[i] += update[i] * (candidate[i] - state[i])
    return state.reshape(rows, units)


@_kernel
def backward(d_final: np.ndarray, to_state: np.ndarray, trace: Trace) -> None:
    """Replace the gates of a whole trace with the gradients of their inputs.

    `to_state` is the state's part of the weights, each gate's transposed.
    """
    d_states, through = d_final.copy(), np.empty_like(d_final)
    d_state, passed, one = d_states.ravel(), through.ravel(), _single(1)
    zeros = np.zeros((1, d_final.shape[1]), _single)
    for step in range(len(trace.states) - 1, -1, -1):
        state, candidate = trace.states[step].ravel(), trace.gates[CANDIDATE, step].ravel()
        update, reset = trace.gates[UPDATE, step].ravel(), trace.gates[RESET, step].ravel()
        for i in range(len(state)):
            d_new, new, shut = d_state[i] * update[i], candidate[i], one - update[i]
            candidate[i] = d_new * (one - new * new)
            update[i] = d_new * (new - state[i]) * shut
            d_state[i] *= shut
        product(trace.gates[CANDIDATE, step], to_state[CANDIDATE], zeros, through, LINEAR)
        for i in range(len(state)):
            d_kept = passed[i] * reset[i]
            d_state[i] += d_kept
            reset[i] = d_kept * state[i] * (one - reset[i])
        for gate in (UPDATE, RESET):
            product(trace.gates[gate, step], to_state[gate], d_states, d_states, LINEAR)
