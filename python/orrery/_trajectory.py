"""Trajectories, read a frame at a time."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._options import Path, text_of
from ._quantities import Array
from ._simulation import Simulation


class Frames:
    """One array in every frame. Indexing reads only the frames that it asks for."""

    def __init__(self, trajectory: "Trajectory", name: str) -> None:
        self._trajectory, self._name = trajectory, name
        vector = (3,) if name in ("position", "velocity") else ()
        self.shape = (len(trajectory), len(trajectory.names), *vector)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<orrery.Frames of {self._name}, of the shape {self.shape}>"

    def __iter__(self) -> Iterator[Array]:
        return (self[frame] for frame in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        first, *rest = key if isinstance(key, tuple) and key else (key,)
        if first is Ellipsis:
            first, rest = slice(None), [Ellipsis, *rest]
        frames = np.arange(len(self))[first]
        within = tuple(rest)
        found = np.empty(frames.shape + np.broadcast_to(0, self.shape[1:])[within].shape)
        room = np.empty(self.shape[1:])
        for place, frame in np.ndenumerate(frames):
            if within:
                self._read(int(frame), room)
                found[place] = room[within]
            else:
                self._read(int(frame), found[place])
        return found[()]

    def _read(self, frame: int, out: Array) -> None:
        if out.ndim == 2:
            self._trajectory._reader.read_vectors(self._name, frame, out)
        else:
            out[:] = self._trajectory._scene(frame).column(self._name)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self[:], dtype=dtype)


class Trajectory:
    """The frames that a file held when it was opened, in the run's `units`.

    In open space `box` and each `redshift` are 0, and each `scale_factor` is 1.
    """

    def __init__(self, path: Path) -> None:
        self.path = os.path.abspath(text_of("path", path))
        self._open_reader: _core.Reader | None = _core.Reader(os.fsencode(self.path))
        self.time: Array = self._reader.times()
        first = self._scene(0)
        self.names: Sequence[str] = tuple(first.names())
        self.units = first.units
        self.box = self._reader.box()
        self.scale_factor: Array = self._reader.scale_factors()
        self.redshift: Array = 1 / self.scale_factor - 1

    @property
    def _reader(self) -> _core.Reader:
        if self._open_reader is None:
            raise ValueError(f"{self.path} has been closed")
        return self._open_reader

    def _scene(self, frame: int) -> _core.Scene:
        return self._reader.scene(range(len(self))[frame])

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<orrery.Trajectory {self.path!r}: {len(self)} frames of {len(self.names)} bodies>"

    @property
    def position(self) -> Frames:
        return Frames(self, "position")

    @property
    def velocity(self) -> Frames:
        return Frames(self, "velocity")

    @property
    def mass(self) -> Frames:
        return Frames(self, "mass")

    @cached_property
    def step(self) -> NDArray[np.int64]:
        return np.array([self._reader.step(frame) for frame in range(len(self))], dtype=np.int64)

    @cached_property
    def energy(self) -> Array:
        return np.array([self._reader.energy(frame) for frame in range(len(self))])

    def simulation(self, frame: int = -1) -> Simulation:
        """A frame with its settings, to be measured, drawn or run further."""
        return Simulation._of(self._scene(frame), self.path)

    def close(self) -> None:
        self._open_reader = None

    def __enter__(self) -> "Trajectory":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
