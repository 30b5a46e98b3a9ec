"""Disjoint sets that refuse a union which would break a cannot-link."""

from collections import defaultdict

from castline.clustering.arrays import Pairs


class Groups:
    """Every row starts alone. A group goes by one of its rows, which `find` returns."""

    def __init__(self, cannot_link: Pairs) -> None:
        self._parent: dict[int, int] = {}
        self._rivals: defaultdict[int, set[int]] = defaultdict(set)
        for first, second in zip(*cannot_link.T.tolist(), strict=True):
            self._rivals[first].add(second)
            self._rivals[second].add(first)

    def find(self, row: int) -> int:
        parent, root = self._parent, row
        while root in parent:
            root = parent[root]
        while row != root:
            parent[row], row = root, parent[row]
        return root

    def join(self, first: int, second: int) -> bool:
        """Unite two rows' groups, and say whether that happened."""
        small, large = self.find(first), self.find(second)
        rivals = self._rivals
        if small == large or large in rivals.get(small, ()):
            return False
        if len(rivals.get(small, ())) > len(rivals.get(large, ())):
            small, large = large, small
        self._parent[small] = large
        for rival in rivals.pop(small, ()):
            rivals[rival].remove(small)
            rivals[rival].add(large)
            rivals[large].add(rival)
        return True
