"""The arithmetic of a stratified sample: how many to draw from each stratum, and what their errors say of the whole."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from scipy.special import betaincinv

TAIL = 0.025
# Enough for a small area to be heard, and few enough for the large ones to keep the interval narrow.
FEWEST = 5


class Stratum(NamedTuple):
    size: int
    checked: int = 0
    errors: int = 0


class Rate(NamedTuple):
    """An estimate, None while nothing is checked, with its 95% interval."""

    estimate: float | None
    low: float
    high: float


def allocate(sizes: Mapping[str, int], total: int) -> dict[str, int]:
    """A few from each stratum, and the rest in proportion to its size."""
    drawn = dict.fromkeys(sizes, 0)
    for _ in range(min(total, sum(sizes.values()))):
        unspent = (name for name in sizes if drawn[name] < sizes[name])
        drawn[max(unspent, key=lambda name: (-min(drawn[name], FEWEST), sizes[name] / (drawn[name] + 0.5)))] += 1
    return drawn


def error_rate(strata: Collection[Stratum]) -> Rate:
    """Clopper and Pearson's interval at the effective sample size. A stratum with no check may be all errors."""
    heard = [stratum for stratum in strata if stratum.checked]
    if not heard:
        return Rate(None, 0, 1)
    whole, covered = sum(stratum.size for stratum in strata), sum(stratum.size for stratum in heard)
    rate = sum(size * errors / checked for size, checked, errors in heard) / covered
    parts = [(size / covered, checked, errors / checked) for size, checked, errors in heard]
    # The weights alone bound the effective size, since a sample with few errors understates its own variance.
    effective = 1 / sum(weight**2 / checked for weight, checked, _ in parts)
    if variance := sum(weight**2 * share * (1 - share) / checked for weight, checked, share in parts):
        effective = min(effective, rate * (1 - rate) / variance)
    wrong, right = effective * rate, effective * (1 - rate)
    low = float(betaincinv(wrong, right + 1, TAIL)) if wrong > 0 else 0
    high = float(betaincinv(wrong + 1, right, 1 - TAIL)) if right > 0 else 1
    # What has been checked is known, which narrows the interval when that is most of the whole.
    fewest = max(low * covered, sum(errors for *_, errors in heard))
    most = min(high * covered, sum(size - checked + errors for size, checked, errors in heard))
    return Rate(rate, fewest / whole, (most + whole - covered) / whole)
