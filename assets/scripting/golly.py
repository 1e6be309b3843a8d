"""Golly's calls for a Python script. Lifeloom runs this file, which then runs the script.

Each call is written to the original standard output as a line of JSON, followed by the cells that were set since the
previous call. The answer is read as a line from the original standard input.
"""

import array
import atexit
import io
import json
import os
import sys
import threading
import traceback
from typing import Any, Callable, Dict, List, TextIO, Tuple, cast

_BLOCK = 64
_MAX_PENDING = 3 * 65536
_MAX_UNANSWERED = 8
_NOTHING = b'["value",null]\n'
_UNBOUNDED_SIDE = 1 << 59
# These calls change neither the cells nor the rule, so the cached cells and limits stay valid after them.
_READ_ONLY_CALLS = {"getcells", "getwidth", "getheight", "numstates", "getevent", "getxy", "show", "write", "flush"}

_requests = os.fdopen(os.dup(1), "wb")
_answers = os.fdopen(os.dup(0), "rb")
# A script may have threads. This guards the pipes and all of the variables below.
_lock = threading.RLock()
_unanswered = 0
_uses_autoupdate = False

# Single cells are sent and fetched in bulk, because a call takes far longer than one iteration of a script's loop.
_pending: List[int] = []
_blocks: Dict[Tuple[int, int], Dict[Tuple[int, int], int]] = {}
# The grid's edges and the number of states. While they are unknown, _states is 0 and every cell fails the check.
_left = _top = _right = _bottom = _states = 0


def _to_json_value(value: Any) -> Any:
    """Converts numpy's numbers and arrays, and ranges, to values that JSON can encode."""
    return value.tolist() if hasattr(value, "tolist") else list(value)


_encode = json.JSONEncoder(default=_to_json_value, separators=(",", ":"), check_circular=False, allow_nan=False,
                           ensure_ascii=False).encode
_decode = json.JSONDecoder().decode


def _can_batch(name: str, arguments: Tuple[Any, ...]) -> bool:
    """Whether a call returns nothing and has valid arguments, so that it can be batched with the next call."""
    kinds = tuple(map(type, arguments))
    return (name, kinds) == ("new", (str,)) or (name, kinds) == ("run", (int,)) and 0 <= arguments[0] <= 1000


def _send(name: str, arguments: Tuple[Any, ...]) -> None:
    global _states
    try:
        cells = array.array("q", _pending)
    except TypeError:
        cells = array.array("q", map(int, _pending))
    # Integers beyond 64 bits are sent as strings, because the JSON reader would round them.
    exact = [str(given) if isinstance(given, int) and abs(given) >= 1 << 63 else given for given in arguments]
    _requests.write(_encode((len(cells), name, exact)).encode(errors="replace") + b"\n" + cells.tobytes())
    _pending.clear()
    if name not in _READ_ONLY_CALLS:
        _blocks.clear()
        _states = 0


def _call(name: str, *arguments: Any) -> Any:
    global _unanswered, _uses_autoupdate
    with _lock:
        _send(name, arguments)
        _uses_autoupdate = _uses_autoupdate or name == "autoupdate"
        if _unanswered < _MAX_UNANSWERED and not _uses_autoupdate and _can_batch(name, arguments):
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


def _fetch_limits() -> None:
    global _left, _top, _right, _bottom, _states
    width, height = (_call(name) or _UNBOUNDED_SIDE for name in ("getwidth", "getheight"))
    _left, _top = -(width // 2), -(height // 2)
    _right, _bottom = _left + width, _top + height
    _states = _call("numstates")


def setcell(x: int, y: int, state: int) -> None:
    with _lock:
        if not (0 <= state < _states and _left <= x < _right and _top <= y < _bottom):
            # The real call reports the error, if there is one.
            _call("setcell", x, y, state)
            _fetch_limits()
            return
        _pending.extend((x, y, state))
        if _blocks and (block := _blocks.get((x // _BLOCK, y // _BLOCK))) is not None:
            block[x, y] = state
        if len(_pending) > _MAX_PENDING:
            _call("flush")


def getcell(x: int, y: int) -> int:
    with _lock:
        if not (_states and _left <= x < _right and _top <= y < _bottom):
            state: int = _call("getcell", x, y)
            _fetch_limits()
            return state
        key = x // _BLOCK, y // _BLOCK
        if key not in _blocks:
            cells = _call("getcells", [key[0] * _BLOCK, key[1] * _BLOCK, _BLOCK, _BLOCK])
            width = 2 + len(cells) % 2
            starts = range(0, len(cells) - width + 1, width)
            _blocks[key] = {(cells[at], cells[at + 1]): cells[at + 2] if width == 3 else 1 for at in starts}
        return _blocks[key].get((x, y), 0)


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


def _location_of(error: BaseException) -> str:
    """Returns the file and the line where the error was raised, ignoring the frames of Lifeloom's own modules."""
    if isinstance(error, SyntaxError):
        return f"{os.path.basename(error.filename or '')}:{error.lineno}: "
    own_folder = os.path.dirname(__file__)
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if os.path.dirname(frame.filename) != own_folder]
    return f"{os.path.basename(frames[-1].filename)}:{frames[-1].lineno}: " if frames else ""


def _disconnect() -> None:
    """Detaches a forked child process, which must neither make calls nor keep the script's pipes open."""
    null_device = os.open(os.devnull, os.O_RDWR)
    for pipe in _requests, _answers:
        os.dup2(null_device, pipe.fileno())
    sys.stdout = sys.stderr


def _is_for_python_3(golly_folder: str) -> bool:
    """Whether Golly's modules can be imported. Before version 4 they were written for Python 2."""
    try:
        with open(os.path.join(golly_folder, "glife", "__init__.py"), "rb") as source:
            compile(source.read(), "glife", "exec")
    except (OSError, SyntaxError):
        return False
    return True


def _run(source_path: str, name: str, *golly_folders: str) -> None:
    # The pipes are for calls only, so other code must not reach them through standard output or standard input.
    os.dup2(2, 1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    sys.stdout = cast(TextIO, _Console())
    sys.argv = [name]
    atexit.register(_finish, name)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_disconnect)
    # This module's folder comes after these, so Golly's glife is preferred to ours.
    sys.path[:0] = [os.getcwd(), *filter(_is_for_python_3, golly_folders)]
    # The calls get their own module, because some of them have the names of Python's built-in functions.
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
        if isinstance(error, ModuleNotFoundError) and (error.name or "").startswith("glife."):
            cause = f"{error.name} comes with Golly 4 and later, which was not found"
        _call("fail", f"{_location_of(error)}{type(error).__name__}: {cause}")


def _finish(name: str) -> None:
    """Sends the last cells. Python calls this when it exits, after it has waited for the script's threads."""
    try:
        try:
            _call("flush")
        except RuntimeError as error:
            _call("fail", f"{os.path.basename(name)}: {error}")
    except (KeyboardInterrupt, BrokenPipeError):
        pass


if __name__ == "__main__":
    try:
        _run(*sys.argv[1:])
    except (KeyboardInterrupt, BrokenPipeError):
        pass
