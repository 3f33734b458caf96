"""Keywords on their way in, and warnings on their way out."""

import inspect
import os
import warnings
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Options = list[tuple[str, str]]
StrPath = str | os.PathLike[str]

LOAD, DATASET, CANVAS = _native.option_names()
_SEPARATORS = {"size": "x", "rule": ";", "body": ";"}


class StenopeWarning(UserWarning):
    """Something was repaired, left out, or is not visible."""


def as_bytes(colors: ArrayLike) -> NDArray[np.uint8]:
    levels = np.asarray(colors)
    levels = np.rint(levels * 255) if levels.dtype.kind == "f" else levels
    if levels.shape[-1:] not in ((3,), (4,)) or not ((levels >= 0) & (levels <= 255)).all():
        raise ValueError("a colour must be 3 or 4 integers up to 255, or floats up to 1")
    return levels.astype(np.uint8)


def _text(name: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, Iterable) and not isinstance(value, str):
        if name in ("color", "background"):
            return "#" + as_bytes(list(value)).tobytes().hex()
        inner = "color" if name.endswith("palette") else name
        return _SEPARATORS.get(name, ",").join(_text(inner, item) for item in value)
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def spelled(options: Mapping[str, object]) -> Options:
    """As the command line has them. None stands for the default."""
    return [(name, _text(name, value)) for name, value in options.items() if value is not None]


def take(options: dict[str, object], names: list[str]) -> dict[str, object]:
    """Moves those with these names out of the options."""
    return {name: options.pop(name) for name in names if name in options}


def warn(messages: Iterable[str]) -> None:
    """Blames the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, StenopeWarning, stacklevel=level)
