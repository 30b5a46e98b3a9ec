"""Eq. 2: the cheapest assignment of items to groups whose sizes are bounded.

This is a transportation problem. A general LP solver needs too long for one that is solved at every step, so prices
on the groups first bring the sizes close, and chains of single moves then reach the exact optimum.
"""

import numpy as np

from castline.clustering.arrays import Indices, Values

_PRICING_ROUNDS = 12


def assign_within_bounds(costs: Values, smallest: int, largest: int) -> Indices:
    """Each row's group, given each row's cost in each group. The bounds must be feasible."""
    groups = costs.argmin(axis=1)
    sizes = np.bincount(groups, minlength=costs.shape[1])
    if smallest <= sizes.min() and sizes.max() <= largest:
        return np.asarray(groups)
    costs = _whole_numbers(costs)
    return _improve(costs, (costs + _prices(costs, smallest, largest)).argmin(axis=1), smallest, largest)


def _whole_numbers(costs: Values) -> Values:
    """Sums of these are exact, so no cycle of moves seems to gain. The last digits part equal rows for pricing."""
    extra = costs.astype(np.float64) - costs.min(axis=1, keepdims=True)
    noise = np.random.default_rng(0).integers(2**14, size=costs.shape)
    return np.asarray(np.round(extra / (extra.max() or 1) * 2**44) + noise, order="F")


def _prices(costs: Values, smallest: int, largest: int) -> Values:
    """In turn, give each group the price nearest to 0 at which its size is within the bounds."""
    prices, priced = np.zeros(costs.shape[1]), costs.copy(order="F")
    for _ in range(_PRICING_ROUNDS):
        before = prices.copy()
        for group, own in enumerate(costs.T):
            priced[:, group] = np.inf
            worth = np.append(np.sort(priced.min(axis=1) - own)[::-1], -np.inf)
            prices[group] = min(max(0, worth[min(largest, len(own))] + 1), worth[smallest - 1] - 1)
            priced[:, group] = own + prices[group]
        if (prices == before).all():
            break
    return prices


def _improve(costs: Values, groups: Indices, smallest: int, largest: int) -> Indices:
    """`groups` must be the cheapest for its own sizes. Moving rows along a cheapest chain keeps it so."""
    count = costs.shape[1]
    move_costs, movers = np.empty((count, count)), np.zeros((count, count), np.intp)
    chain = list(range(count))
    while True:
        for group in chain:
            move_costs[group] = np.inf
            if len(rows := np.flatnonzero(groups == group)):
                extra = costs[rows] - costs[rows, group, None]
                move_costs[group], movers[group] = extra.min(axis=0), rows[extra.argmin(axis=0)]
        chain_costs, next_group = _cheapest_chains(move_costs)

        sizes = np.bincount(groups, minlength=count)
        on_leaving = (sizes <= smallest).astype(int) - (sizes > largest)
        on_joining = (sizes >= largest).astype(int) - (sizes < smallest)
        breaches = np.where(np.isfinite(chain_costs), on_leaving[:, None] + on_joining, 2)
        np.fill_diagonal(breaches, 0)
        best = np.lexsort((chain_costs.ravel(), breaches.ravel()))[0]
        source, target = divmod(int(best), count)
        if (breaches[source, target], chain_costs[source, target]) >= (0, 0):
            return groups
        chain = [source]
        while chain[-1] != target:
            chain.append(next_group[chain[-1], target])
        groups[movers[chain[:-1], chain[1:]]] = chain[1:]


def _cheapest_chains(move_costs: Values) -> tuple[Values, Indices]:
    """Floyd and Warshall's method: the cost from each group to each other, and the first step on the way."""
    costs, next_group = move_costs.copy(), np.indices(move_costs.shape)[1]
    np.fill_diagonal(costs, 0)
    for via in range(len(costs)):
        detour = costs[:, via, None] + costs[via]
        next_group = np.where(detour < costs, next_group[:, via, None], next_group)
        costs = np.minimum(costs, detour)
    return costs, next_group
