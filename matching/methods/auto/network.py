"""A small neural network that scores options, trained so that their softmax is the chance of each being right."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize

from matching.methods.auto.arrays import Array

HIDDEN = 12
STEPS = 60
# Against the summed loss, so that few examples give a nearly linear model.
HIDDEN_DECAY, DIRECT_DECAY = 15.0, 0.5


@dataclass(frozen=True)
class Network:
    centre: Array
    scale: Array
    weights: Array

    @classmethod
    def fit(cls, features: Array, offsets: Array, right: Array) -> Self:
        """`features` are feature × example × option, and `offsets` the log odds of each option beforehand.

        Where `offsets` has one column more, that option has no features: the choice is then yes or no.
        """
        width, examples, options = features.shape
        flat = features.reshape(width, -1)
        spread = flat.std(1)
        centre, scale = flat.mean(1), (spread > 1e-4) / np.maximum(spread, 1e-4)
        inputs, each = _inputs(flat, centre, scale), np.arange(examples)
        decay = np.repeat([HIDDEN_DECAY, DIRECT_DECAY], [(width + 2) * HIDDEN, width + 1])

        def loss(weights: Array) -> tuple[float, Array]:
            scores, hidden, outer = _forward(inputs, weights)
            logits = offsets.astype(np.float64)
            logits[:, :options] += scores.reshape(examples, options)
            chances = np.exp(logits - logits.max(1, keepdims=True))
            chances /= chances.sum(1, keepdims=True)
            total = -np.log(chances[each, right] + 1e-300).sum() + decay * weights @ weights
            chances[each, right] -= 1
            slope = chances[:, :options].astype(np.float32).ravel()
            outer_slope = hidden @ slope
            hidden *= hidden
            np.subtract(1, hidden, out=hidden)
            hidden *= slope
            gradient = np.concatenate([(hidden @ inputs.T * outer[:, None]).ravel(), outer_slope, inputs @ slope])
            return total / examples, (gradient + 2 * decay * weights) / examples

        start = np.random.default_rng(0).normal(0, 0.15, (width + 2) * HIDDEN)
        start = np.concatenate([start, np.zeros(width + 1)])
        return cls(centre, scale, minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)

    def scores(self, features: Array) -> Array:
        inputs = _inputs(features.reshape(len(features), -1), self.centre, self.scale)
        return _forward(inputs, self.weights)[0].reshape(features.shape[1:])


def _inputs(features: Array, centre: Array, scale: Array) -> Array:
    inputs = np.empty((len(centre) + 1, features.shape[1]), np.float32)
    inputs[0] = 1
    np.subtract(features, centre[:, None], out=inputs[1:])
    inputs[1:] *= scale[:, None]
    return inputs


def _forward(inputs: Array, weights: Array) -> tuple[Array, Array, Array]:
    width = len(inputs)
    inner, outer, direct = np.split(weights.astype(np.float32), [width * HIDDEN, (width + 1) * HIDDEN])
    hidden = inner.reshape(HIDDEN, width) @ inputs
    np.tanh(hidden, out=hidden)
    return outer @ hidden + direct @ inputs, hidden, outer
