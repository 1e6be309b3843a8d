"""Lifeloom's own version of Golly's glife module. Scripts get it when Golly's is not installed.

It has the names that Golly's scripts use, so its classes are not capitalised.
"""

import importlib
import re
# Scripts rely on `from glife import *` to import these two modules, and golly.
import sys  # noqa: F401
import time  # noqa: F401
import typing as _typing

golly: _typing.Any = importlib.import_module("golly")

# A matrix (a, b, c, d) takes (x, y) to (a * x + b * y, c * x + d * y). A placement is a shift and a matrix.
_Matrix = _typing.Tuple[int, int, int, int]
_Placement = _typing.Tuple[int, int, _Matrix]

identity: _Matrix = (1, 0, 0, 1)
rcw: _Matrix = (0, -1, 1, 0)
flip: _Matrix = (-1, 0, 0, -1)
rccw: _Matrix = (0, 1, -1, 0)
flip_x: _Matrix = (-1, 0, 0, 1)
flip_y: _Matrix = (1, 0, 0, -1)
swap_xy: _Matrix = (0, 1, 1, 0)
swap_xy_flip: _Matrix = (0, -1, -1, 0)

# The arguments of clear, advance, flip and rotate, and of setcursor.
inside = left_right = clockwise = 0
outside = top_bottom = up_down = anticlockwise = 1
draw, pick, select, move, zoomin, zoomout = "Draw", "Pick", "Select", "Move", "Zoom In", "Zoom Out"


class rect(_typing.List[int]):
    """The list of a rectangle's x, y, width and height, which also has them and its edges as attributes."""

    def __init__(self, R: _typing.Iterable[int] = ()) -> None:
        super().__init__(R)
        self.empty = not self
        if self.empty:
            return
        if len(self) != 4:
            raise TypeError("a rectangle is an empty list, or x, y, width and height")
        self.left, self.top, self.width, self.height = self
        if min(self.width, self.height) < 1:
            raise ValueError("a rectangle's width and height must be positive")
        self.x, self.y, self.wd, self.ht = self
        self.right = self.x + self.width - 1
        self.bottom = self.y + self.height - 1

    def visible(self) -> bool:
        return bool(golly.visrect([self.x, self.y, self.wd, self.ht]))


class pattern(_typing.List[int]):
    """A cell list. Adding two joins them, calling one places it, and indexing one evolves it."""

    def __init__(self, P: _typing.Union[str, _typing.Iterable[int]] = (), x0: int = 0, y0: int = 0,
                 A: _Matrix = identity) -> None:
        super().__init__(golly.parse(P, x0, y0, *A) if isinstance(P, str) else P)

    def __add__(self, other: _typing.Any) -> "pattern":  # type: ignore[override]
        return pattern(golly.join(self, other))

    def __call__(self, x: int, y: int, A: _Matrix = identity) -> "pattern":
        return pattern(golly.transform(self, x, y, *A))

    def __getitem__(self, generations: _typing.Any) -> _typing.Any:
        return super().__getitem__(generations) if isinstance(generations, slice) else self.evolve(generations)

    def evolve(self, N: int) -> "pattern":
        if N < 0:
            raise ValueError("a pattern cannot evolve backwards")
        return pattern(golly.evolve(self, N)) if N else self

    def translate(self, x: int, y: int) -> "pattern":
        return self(x, y)

    def apply(self, A: _Matrix) -> "pattern":
        return self(0, 0, A)

    def put(self, x: int = 0, y: int = 0, A: _Matrix = identity) -> None:
        golly.putcells(self, x, y, *A)

    def display(self, title: str = "untitled", x: int = 0, y: int = 0, A: _Matrix = identity) -> None:
        """Shows the pattern alone in a new world."""
        golly.new(title)
        self.put(x, y, A)
        golly.fit()

    def save(self, fn: str, desc: _typing.Optional[str] = None) -> None:
        golly.store(self, fn)


def load(fn: str) -> pattern:
    return pattern(golly.load(fn))


def rule(s: str = "B3/S23") -> None:
    golly.setrule(s)


def description(s: str) -> None:
    print("\n".join("#D " + line for line in s.split("\n")))


def compose(S: _Placement, T: _Placement) -> _Placement:
    """Returns the placement that has the effect of S followed by T."""
    shift_x, shift_y, (a, b, c, d) = T

    def turned(x: int, y: int) -> _typing.Tuple[int, int]:
        return a * x + b * y, c * x + d * y

    x, y = turned(S[0], S[1])
    first_column, second_column = turned(*S[2][0::2]), turned(*S[2][1::2])
    return x + shift_x, y + shift_y, (first_column[0], second_column[0], first_column[1], second_column[1])


def getminbox(patt: _typing.Iterable[int]) -> rect:
    """Returns the bounding box of a cell list."""
    numbers = list(patt)
    stride = 2 + len(numbers) % 2
    end = len(numbers) - len(numbers) % stride
    xs, ys = numbers[0:end:stride], numbers[1:end:stride]
    return rect([min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1] if xs else [])


def validint(s: str) -> bool:
    """Whether a text is a whole number, which may have a sign and commas."""
    return re.fullmatch(r"[+-]?\d+", s.replace(",", "")) is not None


def getposint() -> _typing.Tuple[int, ...]:
    return tuple(map(int, golly.getpos()))


def setposint(x: int, y: int) -> None:
    golly.setpos(str(x), str(y))
