"""How far a classifier's error may be off, and whether a difference is more than noise.

Samples of one group are not independent, so it is groups that are drawn anew or swapped.
"""

import numpy as np

from hoglab.arrays import Array

Z_95 = 1.959964


def wilson_interval(rate: float, count: float) -> tuple[float, float]:
    """The 95% confidence interval of a rate among `count` independent samples."""
    centre = rate * count + Z_95**2 / 2
    reach = Z_95 * (rate * (1 - rate) * count + Z_95**2 / 4) ** 0.5
    return max(centre - reach, 0) / (count + Z_95**2), min((centre + reach) / (count + Z_95**2), 1)


def error_interval(wrong: Array, groups: Array) -> tuple[float, float]:
    """Wilson's interval for as many independent samples as the groups are worth.

    That number follows from the variance that resampling whole groups gives, in closed form
    (Korn and Graubard 1998). Where every sample is its own group, it is the number of samples.
    """
    from scipy.special import stdtrit

    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    rate, count = float(wrong.mean()), len(wrong)
    fewest = count**2 / np.square(sizes).sum()  # If a group's samples are all right or all wrong.
    if len(sizes) == 1 or rate in (0, 1):
        return wilson_interval(rate, fewest)
    variance = np.square(np.bincount(groups, wrong) - rate * sizes).sum() / count**2
    worth = rate * (1 - rate) / max(variance, rate * (1 - rate) / count)
    # Few groups tell their variance only roughly.
    worth *= (stdtrit(count - 1, 0.975) / stdtrit(len(sizes) - 1, 0.975)) ** 2
    return wilson_interval(rate, float(max(worth, fewest)))


def mcnemar_p(first_right: Array, second_right: Array, groups: Array) -> float:
    """The chance of so large a lead, were each group as likely to favour either model.

    Where every sample is its own group, this is McNemar's exact test.
    """
    groups = np.unique(groups, return_inverse=True)[1]
    leads = np.bincount(groups, first_right.astype(int) - second_right).astype(int)
    chances = np.ones(1)  # Of each sum of the leads that fall to one of the models.
    for lead in np.abs(leads[leads != 0]):
        chances = (np.pad(chances, (0, lead)) + np.pad(chances, (lead, 0))) / 2
    smaller_sum = min(leads[leads > 0].sum(), -leads[leads < 0].sum())
    return min(1.0, 2 * float(chances[: smaller_sum + 1].sum()))
