"""Lower bounds on the number of bins that take no search."""

import numpy as np

from clew.solvers.packing.instance import Instance

#: Sizes are multiplied by up to this, which must not overflow.
MAX_SHARES = 16


def quick_bound(instance: Instance) -> int:
    """The better of two bounds, each of which rounds sizes in a way that overfills no bin."""
    return max(_martello_toth(instance), _fekete_schepers(instance))


def _martello_toth(instance: Instance) -> int:
    """Martello and Toth's L2: drop items below a size, and give a bin to all it cannot join."""
    sizes, counts, capacity = instance
    weight_before = np.concatenate(([0], np.cumsum(sizes * counts)))
    count_before = np.concatenate(([0], np.cumsum(counts)))
    small = np.flatnonzero(2 * sizes <= capacity)
    alone = np.searchsorted(-sizes, sizes[small] - capacity)
    shared = weight_before[small + 1] - weight_before[alone]
    over_half = count_before[len(sizes) - len(small)]
    return int((count_before[alone] - (-shared // capacity)).max(initial=over_half))


def _fekete_schepers(instance: Instance) -> int:
    """After Fekete and Schepers: a bin holds at most k whole shares of over 1/(k + 1) of it."""
    sizes, counts, capacity = instance
    return max(
        -(-int((((k + 1) * sizes - 1) // capacity) @ counts) // k) for k in range(1, MAX_SHARES)
    )
