"""Upright rectangles in pixels."""

from typing import NamedTuple


class Rectangle(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(max(0, self.top), max(0, self.bottom)), slice(max(0, self.left), max(0, self.right))

    def grown(self, across: int, down: int) -> "Rectangle":
        return Rectangle(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def lowered(self, down: int) -> "Rectangle":
        return self._replace(top=self.top + down, bottom=self.bottom + down)

    def scaled(self, factor: float) -> "Rectangle":
        return Rectangle(*(round(edge * factor) for edge in self))

    def joined(self, other: "Rectangle") -> "Rectangle":
        return Rectangle(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def gap_across(self, other: "Rectangle") -> int:
        """Negative where they overlap."""
        return max(self.left, other.left) - min(self.right, other.right)

    def gap_down(self, other: "Rectangle") -> int:
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def is_level_with(self, other: "Rectangle") -> bool:
        return self.gap_down(other) < -0.6 * min(self.height, other.height)
