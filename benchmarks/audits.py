"""How often an audit's 95% interval covers a planted error rate, over areas of very unequal size."""

import argparse
from itertools import product
from typing import NamedTuple

import numpy as np

from annotation.sampling import Stratum, allocate, error_rate

SIZES = np.array([9000, 4200, 3100, 2600, 2200, 1900, 1500, 1100, 700, 400, 250, 120, 60, 20])
# Each area's error rate relative to the others'.
SPREADS = {
    "even": np.ones(len(SIZES)),
    "in the largest area": np.eye(len(SIZES))[0],
    "in small areas": 1 / np.sqrt(SIZES),
}
# The chance that a drawn pair has been answered, by area.
PROGRESS = {
    "all": np.ones(len(SIZES)),
    "a third": np.full(len(SIZES), 1 / 3),
    "by area": np.resize([0.1, 1, 0.5, 1], len(SIZES)),
}


class Scene(NamedTuple):
    rate: float
    spread: str
    answered: str

    def __str__(self) -> str:
        return f"{self.rate:.1%} of errors, {self.spread}; answered: {self.answered}"


class Result(NamedTuple):
    coverage: float
    width: float  # the median


SCENES = [Scene(*scene) for scene in product((0.005, 0.03, 0.15), SPREADS, PROGRESS)]


def simulate(scene: Scene, audits: int, chance: np.random.Generator, sample: int = 300) -> Result:
    weights = SIZES * SPREADS[scene.spread]
    wrong = np.minimum(np.rint(scene.rate * SIZES.sum() * weights / weights.sum()), SIZES).astype(int)
    drawn = list(allocate({str(area): size for area, size in enumerate(SIZES.tolist())}, sample).values())
    checked = chance.binomial(drawn, PROGRESS[scene.answered], (audits, len(SIZES)))
    errors = chance.hypergeometric(wrong, SIZES - wrong, checked)
    samples = zip(checked.tolist(), errors.tolist(), strict=True)
    low, high = np.transpose([error_rate(list(map(Stratum, SIZES.tolist(), *one)))[1:] for one in samples])
    truth = wrong.sum() / SIZES.sum()
    return Result(float(np.mean((low <= truth) & (truth <= high))), float(np.median(high - low)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=10_000)
    parser.add_argument("--sample", type=int, default=300)
    options, chance = parser.parse_args(), np.random.default_rng(1)
    for scene in SCENES:
        coverage, width = simulate(scene, options.audits, chance, options.sample)
        print(f"{scene!s:60} covered {coverage:6.1%}, median width {width:6.1%}")


if __name__ == "__main__":
    main()
