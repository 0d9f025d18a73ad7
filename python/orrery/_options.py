"""Keyword arguments as the flags of the command line, which the library then reads."""

import datetime
import functools
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._quantities import is_quantity, split_quantity

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

_FLAGS = {"forces": "--with", "parameters": "--set", "duration": "--for"}


def _text_of_time(name: str, value: Any) -> str | None:
    """A date or a span of time, of Python, NumPy or astropy. None for anything else."""
    if isinstance(value, np.timedelta64 | np.datetime64):
        unit = np.datetime_data(value.dtype)[0]
        if np.isnat(value):
            raise ValueError(f"{name} is not a time (NaT)")
        if isinstance(value, np.datetime64):
            coarse = unit in ("Y", "M", "W", "h")
            return str(value.astype("datetime64[m]") if coarse else value)
        if unit in ("Y", "M", "generic"):
            raise ValueError(f"{name} is {value}, which has no fixed length; give days or '1yr'")
        return f"{float(value / np.timedelta64(1, 's'))!r}s"
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds()!r}s"
    if not hasattr(value, "jd1") or np.ndim(value) > 0:
        return None
    if hasattr(value, "sec"):  # a TimeDelta
        return f"{float(value.sec)!r}s"
    date = value.tdb.copy()
    date.precision = 9
    return f"{date.isot}TDB"


def text_of(name: str, value: Any) -> str:
    """One value as it would be typed. Numbers keep every bit."""
    if type(value) in (float, int):
        return repr(value)
    if isinstance(value, str | bytes | os.PathLike):
        text = os.fsdecode(value)
        if "\0" in text:
            raise ValueError(f"{name} holds a null character")
        return text
    if is_quantity(value) and np.ndim(value) == 0:
        number, factor, unit = split_quantity(value)
        return f"{float(number) * factor!r}{unit}"
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return text_of(name, value[()])
    if (time := _text_of_time(name, value)) is not None:
        return time
    if isinstance(value, bool | np.bool_):
        return str(bool(value))
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, numbers.Real):
        return repr(float(value))
    raise ValueError(f"{name} must be a number, a text or a quantity, not {type(value).__name__}")


def unicode_of(name: str, value: Any) -> str:
    """For names, which unlike paths must be valid Unicode."""
    return text_of(name, value).encode().decode()


def is_list(value: object) -> bool:
    if value is None or type(value) in (float, int, str):  # Asking an abstract class is slow.
        return False
    if type(value) in (list, tuple):
        return True
    if hasattr(value, "ndim"):
        return bool(value.ndim > 0)
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _pairs(name: str, values: Mapping[Any, Any]) -> list[str]:
    """KEY=VALUE, or the key alone for True."""
    return [
        str(key) if value is True else f"{key}={text_of(name, value)}"
        for key, value in values.items()
        if value is not False and value is not None
    ]


def _item(name: str, value: Any) -> str:
    if name == "forces" and isinstance(value, Mapping):
        if "kind" not in value:
            raise ValueError("a force that is a dict needs a 'kind', such as 'nfw'")
        rest = {key: item for key, item in value.items() if key != "kind"}
        return f"{value['kind']}:{','.join(_pairs(name, rest))}".removesuffix(":")
    if name == "record" and isinstance(value, numbers.Integral):
        return str(int(value) + 1)  # the command line counts from 1
    return text_of(name, value)


@functools.cache
def _flag_of(name: str) -> str:
    return _FLAGS.get(name, "--" + name.replace("_", "-"))


def _items(name: str, value: Any) -> list[bytes]:
    if type(value) is float:
        return [b"%r" % value]
    if is_list(value):
        texts = [_item(name, item) for item in value]
    elif name != "forces" and isinstance(value, Mapping):
        texts = _pairs(name, value)
    else:
        texts = [_item(name, value)]
    return [os.fsencode(text) for text in texts]


def keywords(options: Mapping[str, Any], **positional: Path) -> dict[str, list[bytes]]:
    """None stands for an option that is not given. `positional` has SOURCE and OUT."""
    found = {}
    for key, path in positional.items():
        found[key] = [os.fsencode(text_of(key.lower(), path))]
    for name, value in options.items():
        if value is not None:
            found[_flag_of(name)] = _items(name, value)
    return found
