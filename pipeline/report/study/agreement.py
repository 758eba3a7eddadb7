"""How far raters agree."""

from collections.abc import Iterable, Sequence

import numpy as np


def krippendorff_alpha(units: Iterable[Sequence[float]]) -> float | None:
    """For interval data, from each unit's grades. 1 is full agreement and 0 is chance.

    Raters may skip units. It is None if no unit was graded twice, or all the grades are the same.
    """
    paired = [np.array(grades, float) for grades in units if len(grades) > 1]
    if not paired or not (total := np.concatenate(paired)).std():
        return None
    within = sum(len(grades) * grades.var(ddof=1) for grades in paired) / len(total)
    return float(1 - within / total.var(ddof=1))
