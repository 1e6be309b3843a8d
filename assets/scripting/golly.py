"""Golly's calls for a Python script. Lifeloom runs this file, which then runs the script.

A call is a line of JSON on what was standard output, and then the cells that were set before it.
Its answer is a line on what was standard input.
"""

import array
import io
import json
import os
import sys
import threading
import traceback
from typing import Any, Callable, Dict, List, TextIO, Tuple, cast

_BLOCK = 64
_MOST_PENDING = 3 * 65536
_MOST_UNANSWERED = 8
_NOTHING = b'["value",null]\n'
_FAR = 1 << 59
# After any other call, the cells or the rule may be different.
_READING = {"getcells", "getwidth", "getheight", "numstates", "getevent", "getxy", "show", "write", "flush"}

_requests = os.fdopen(os.dup(1), "wb")
_answers = os.fdopen(os.dup(0), "rb")
_turn = threading.Lock()
_unanswered = 0
_is_watched = False

# Single cells go and come in bulk, since a call takes far longer than a turn of a script's loop.
_pending: List[int] = []
_blocks: Dict[Tuple[int, int], Dict[Tuple[int, int], int]] = {}
# The grid's edges and the number of states. While they are unknown, they admit no cell.
_left = _top = _right = _bottom = _states = 0


def _plain(value: Any) -> Any:
    """For numpy's numbers and arrays, and for ranges."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


_encode = json.JSONEncoder(default=_plain, separators=(",", ":"), check_circular=False, allow_nan=False,
                           ensure_ascii=False).encode
_decode = json.JSONDecoder().decode


def _can_wait(name: str, arguments: Tuple[Any, ...]) -> bool:
    """Whether a call gives nothing and cannot be wrong, so that it may go with the next one."""
    kinds = tuple(map(type, arguments))
    return (name, kinds) == ("new", (str,)) or (name, kinds) == ("run", (int,)) and 0 <= arguments[0] <= 1000


def _send(name: str, arguments: Tuple[Any, ...]) -> None:
    global _states
    try:
        cells = array.array("q", _pending)
    except TypeError:
        cells = array.array("q", map(int, _pending))
    # JSON would round them.
    exact = [str(given) if isinstance(given, int) and abs(given) >= 1 << 63 else given for given in arguments]
    _requests.write(_encode((len(cells), name, exact)).encode(errors="replace") + b"\n" + cells.tobytes())
    _pending.clear()
    if name not in _READING:
        _blocks.clear()
        _states = 0


def _call(name: str, *arguments: Any) -> Any:
    global _unanswered, _is_watched
    with _turn:
        _send(name, arguments)
        _is_watched = _is_watched or name == "autoupdate"
        if _unanswered < _MOST_UNANSWERED and not _is_watched and _can_wait(name, arguments):
            _unanswered += 1
            return None
        _requests.flush()
        lines = [_answers.readline() for _ in range(_unanswered + 1)]
        _unanswered = 0
    line = next((line for line in lines if line != _NOTHING), _NOTHING)
    kind, value = _decode(line.decode()) if line else ("stopped", None)
    if kind == "value":
        return value
    if kind == "tuple":
        return tuple(value)
    if kind == "error":
        raise RuntimeError(value)
    raise SystemExit() if kind == "exit" else KeyboardInterrupt()


def _learn_limits() -> None:
    global _left, _top, _right, _bottom, _states
    width, height = (_call(name) or _FAR for name in ("getwidth", "getheight"))
    _left, _top = -(width // 2), -(height // 2)
    _right, _bottom, _states = _left + width, _top + height, _call("numstates")


def setcell(x: int, y: int, state: int) -> None:
    if not (0 <= state < _states and _left <= x < _right and _top <= y < _bottom):
        # The call itself says what is wrong, if anything is.
        _call("setcell", x, y, state)
        _learn_limits()
        return
    _pending.extend((x, y, state))
    if _blocks and (block := _blocks.get((x // _BLOCK, y // _BLOCK))) is not None:
        block[x, y] = state
    if len(_pending) > _MOST_PENDING:
        _call("flush")


def getcell(x: int, y: int) -> int:
    if not (_states and _left <= x < _right and _top <= y < _bottom):
        state: int = _call("getcell", x, y)
        _learn_limits()
        return state
    place = x // _BLOCK, y // _BLOCK
    if place not in _blocks:
        cells = _call("getcells", [place[0] * _BLOCK, place[1] * _BLOCK, _BLOCK, _BLOCK])
        width = 2 + len(cells) % 2
        starts = range(0, len(cells) - width + 1, width)
        _blocks[place] = {(cells[at], cells[at + 1]): cells[at + 2] if width == 3 else 1 for at in starts}
    return _blocks[place].get((x, y), 0)


def getclip() -> List[int]:
    width, height, cells = _call("getclip")
    return [width, height, *cells]


class _Console(io.TextIOBase):
    def write(self, text: str) -> int:
        _call("write", text)
        return len(text)


def _function(name: str) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        return _call(name, *arguments)

    call.__name__ = name
    return call


def _place_of(error: BaseException) -> str:
    """The file and the line, outside this module."""
    if isinstance(error, SyntaxError):
        return f"{os.path.basename(error.filename or '')}:{error.lineno}: "
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    return f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}: " if frames else ""


def _disconnect() -> None:
    """A forked worker must neither speak for the script nor keep its pipes open."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for pipe in _requests, _answers:
        os.dup2(nowhere, pipe.fileno())
    sys.stdout = sys.stderr


def _run(source_path: str, name: str, *golly_folders: str) -> None:
    # Whatever else writes to standard output, or reads standard input, must not get in the calls' way.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout, sys.argv = cast(TextIO, _Console()), [name]
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_disconnect)
    sys.path[:0] = [os.getcwd(), *golly_folders]
    # A module of its own, since some of the calls have the names of Python's built-in functions.
    golly = sys.modules["golly"] = type(sys)("golly")
    vars(golly).update({call: _function(call) for call in _call("names")})
    vars(golly).update(setcell=setcell, getcell=getcell, getclip=getclip)
    try:
        with open(source_path, "rb") as source:
            code = compile(source.read(), name, "exec")
        exec(code, {"__name__": "__main__", "__file__": name})
    except KeyboardInterrupt:
        pass
    except SystemExit as ending:
        if ending.code:
            _call("fail", f"{os.path.basename(name)} ended with {ending.code}")
    except Exception as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        _call("fail", f"{_place_of(error)}{type(error).__name__}: {cause}")
    _call("flush")


if __name__ == "__main__":
    try:
        _run(*sys.argv[1:])
    except (KeyboardInterrupt, BrokenPipeError):
        pass
