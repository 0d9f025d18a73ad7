"""Bodies and settings, kept on the host between runs."""

import json
import numbers
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _observing, _plot
from ._body_table import BODY_KEYS, body_table
from ._callbacks import Callbacks, Event
from ._console import Console
from ._forces import Force, split_forces, sum_of
from ._options import Path, is_list, keywords, text_of, unicode_of
from ._orbits import ELEMENTS, element_arrays, element_value
from ._page import with_page
from ._quantities import Array, BodyArray, in_units, is_quantity, units_suiting
from ._sampling import Sampler, moments_of
from ._tables import as_file

Body: TypeAlias = str | int | np.integer[Any]
Bodies: TypeAlias = Body | Iterable[Body] | NDArray[np.bool_]

_KEYS_OF_ADD = {*BODY_KEYS, *ELEMENTS}


class _Column:
    """An array with a row for each body, which may be assigned or changed in place."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, sim: "Simulation", owner: type | None = None) -> Array:
        if sim is None:
            return self
        if self._name not in sim._arrays:
            sim._arrays[self._name] = BodyArray.of(
                sim._scene.column(self._name), self._name, sim.units
            )
        return sim._arrays[self._name]

    def __set__(self, sim: "Simulation", values: ArrayLike) -> None:
        if values is not sim._arrays.get(self._name):
            sim._require_turn()
            sim._scene = _with_column(sim._scene, self._name, values)
            sim._arrays.pop(self._name, None)


def _with_column(scene: _core.Scene, name: str, values: Any) -> _core.Scene:
    array = in_units(values, name, scene.units)
    if array.ndim == 0 and name in ("mass", "radius", "beta", "A1", "A2", "A3"):
        array = np.full(scene.size, array)
    return scene.with_column(name, array) or scene


def _holds_rows(value: Any) -> bool:
    return is_list(value) and (getattr(value, "ndim", 0) > 1 or any(map(is_list, value)))


def _number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


class Simulation:
    """A system of bodies, and how to run it.

    `source` is a built-in scene's name, a scene file, a file of bodies, a trajectory, a table of
    astropy or pandas, or a SkyCoord. Without one the bodies are those of the arrays, if any.
    `settings` are the flags of `orrery run`:
    `integrator="wh"`, `dt="4day"`, `stop_on={"escape": 50}`. `forces` join the scene's own, and
    `parameters` is a dict of a generated scene's.

    Numbers are in the simulation's `units`. A run, `add`, `remove` and `set` make new arrays; one
    that was taken before keeps its values, and no longer belongs to the simulation.
    """

    __slots__ = (
        "__weakref__",
        "_arrays",
        "_busy",
        "_functions",
        "_growing",
        "_held",
        "_said",
        "_source",
        "_visitor",
    )

    mass = _Column()
    position = _Column()
    velocity = _Column()
    radius = _Column()
    beta = _Column()
    A1 = _Column()
    A2 = _Column()
    A3 = _Column()

    def __init__(
        self,
        source: Any = None,
        *,
        mass: ArrayLike | None = None,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        radius: ArrayLike | None = None,
        beta: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        forces: Any = None,
        **settings: Any,
    ) -> None:
        settings["forces"], functions = split_forces(forces)
        self._start(_core.Scene.without_bodies(), functions)
        columns = {"radius": radius, "beta": beta}
        if is_list(settings.get("softening")):
            columns["softening"] = settings.pop("softening")
        has_arrays = any(array is not None for array in (mass, position, velocity))
        if source is not None:
            if has_arrays:
                raise ValueError("give a source or arrays, not both; `add` joins them")
            with as_file(source) as path:
                self._scene = _core.Scene.load(keywords(settings, SOURCE=path), self._console())
                self._source = os.path.abspath(text_of("source", path))
        else:
            if is_quantity(position) and settings.get("units") is None:
                settings["units"] = units_suiting(position)
                self._console().note(f"The run is in {settings['units']} units.")
            if len(settings) > 1 or settings["forces"]:
                self._scene = self._scene.with_settings(keywords(settings), self._console())
            if has_arrays:
                self._scene = self._scene.with_bodies(*self._arrays_of(mass, position, velocity))
        for name, values in columns.items():
            if values is not None:
                self._scene = _with_column(self._scene, name, values)
        if names is not None:
            self.names = names

    def _start(self, scene: _core.Scene, functions: list[Force]) -> None:
        self._held = scene
        self._growing: _core.GrowingScene | None = None  # takes its place from one add to the next
        self._arrays: dict[str, Array] = {}  # those handed out, which may have been changed
        self._functions = functions
        self._source = ""  # a trajectory there is never replaced, as its frames would be lost
        self._said: set[str] = set()
        self._busy = threading.Lock()  # held during a run
        self._visitor: int | None = None  # the thread that is in a callback

    @property
    def _scene(self) -> _core.Scene:
        if self._growing is not None:
            self._held, self._growing = self._growing.finished(), None
        return self._held

    @_scene.setter
    def _scene(self, scene: _core.Scene) -> None:
        self._held, self._growing = scene, None

    @classmethod
    def _of(cls, scene: _core.Scene, source: str) -> "Simulation":
        sim = cls.__new__(cls)
        sim._start(scene, [])
        sim._source = source
        return sim

    def _console(self, progress: bool | None = None) -> Console:
        return Console(progress, self._said)

    def _force(self) -> Callable[[float, Array, Array], Array] | None:
        return sum_of(self._functions, self.units) if self._functions else None

    def _current(self) -> _core.Scene:
        """The scene, with whatever has been changed in the arrays."""
        scene = self._scene
        for name, array in list(self._arrays.items()):
            scene = _with_column(scene, name, array)
        return scene

    def _adopt(self, scene: _core.Scene) -> None:
        self._held, self._growing, self._arrays = scene, None, {}

    def _require_turn(self) -> None:
        if self._busy.locked() and self._visitor != threading.get_ident():
            raise RuntimeError("the simulation is running; only its callbacks may change it")

    # The bodies

    def __len__(self) -> int:
        return (self._growing or self._held).size

    def __repr__(self) -> str:
        return f"<orrery.Simulation of {len(self)} bodies at t = {self.time:g}, {self.units} units>"

    @property
    def time(self) -> float:
        return self._held.time

    @time.setter
    def time(self, value: Any) -> None:
        self._require_between_runs("the time")
        self._scene = self._scene.with_time(self._scene.time_of("time", text_of("time", value)))

    @property
    def box(self) -> float:
        """The side of a periodic box, or 0 in open space."""
        return self._held.box

    @property
    def scale_factor(self) -> float:
        """Of a box, or 1 in open space."""
        return self._held.scale_factor

    @property
    def redshift(self) -> float:
        return 1 / self.scale_factor - 1

    @property
    def step(self) -> int:
        """How many steps have been taken."""
        return self._held.step

    @property
    def units(self) -> str:
        """nbody, solar (au, day, Msun), cluster (pc, km/s, Msun), galactic or si."""
        return self._held.units

    @property
    def names(self) -> Sequence[str]:
        """Empty for a body without one."""
        return tuple(self._scene.names())

    @names.setter
    def names(self, names: Sequence[str]) -> None:
        self._require_turn()
        if not is_list(names):
            raise ValueError("names must be a list, with a name for each body")
        self._scene = self._scene.with_names([unicode_of("a name", name) for name in names])

    @property
    def present(self) -> NDArray[np.bool_]:
        """False for a body that a run has merged or removed, which keeps a row without mass."""
        return self._scene.column("present") > 0

    @property
    def component(self) -> NDArray[np.str_]:
        """The name of each body's component, such as a disc or a halo."""
        names = np.array([name for name, _ in self._scene.components()] or [""])
        return names[self._scene.column("component").astype(np.intp)]

    def index(self, body: Body) -> int:
        """The row of a body that is given by its name, or by its row."""
        if isinstance(body, str):
            rows = self._growing.rows_called(body.encode(errors="replace")) if self._growing else []
            rows = rows or [row for row, name in enumerate(self._scene.names()) if name == body]
            if len(rows) != 1:
                raise ValueError(f"{'more than one' if rows else 'no'} body is called {body!r}")
            return rows[0]
        if isinstance(body, bool) or not isinstance(body, numbers.Integral):
            raise ValueError(f"a body is given by its name or its row, not by {body!r}")
        if not -len(self) <= int(body) < len(self):
            raise ValueError(f"there is no row {body} among {len(self)} bodies")
        return int(body) % len(self)

    def _rows(self, bodies: Any) -> list[int]:
        if isinstance(bodies, np.ndarray) and bodies.dtype == np.bool_:
            if bodies.shape != (len(self),):
                raise ValueError(f"a mask must have the shape ({len(self)},), not {bodies.shape}")
            return [int(row) for row in np.flatnonzero(bodies)]
        return sorted({self.index(body) for body in (bodies if is_list(bodies) else [bodies])})

    def _focus(self, around: Bodies | None) -> list[int]:
        rows = [] if around is None else self._rows(around)
        if around is not None and not rows:
            raise ValueError("there is no mass to orbit around")
        return rows

    def _arrays_of(self, mass: Any, position: Any, velocity: Any) -> tuple[Array, Array, Array]:
        if mass is None or position is None:
            raise ValueError("bodies from arrays need a mass and a position")
        x = in_units(position, "position", self.units)
        v = np.zeros_like(x) if velocity is None else in_units(velocity, "velocity", self.units)
        m = in_units(mass, "mass", self.units)
        return np.full(x.shape[:1], m) if m.ndim == 0 else m, x, v

    def add(
        self,
        source: Any = None,
        *,
        around: Bodies | None = None,
        frame: str | None = None,
        orbits: str | None = None,
        **keys: Any,
    ) -> int:
        """Adds a body or several, and returns the first one's row.

        A body takes `mass`, `name`, `radius`, `colour` and the other keys of a scene file's body,
        and either `position` and `velocity` or the elements of its `orbit`, in degrees.
        With an `epoch`, it is carried from there to the present. The orbit is `around` a body or
        the centre of mass of several, or else as `orbits` says. `frame` is the plane of its angles,
        by default the ecliptic in a dated solar system.

        Arrays of elements, or a `position` of the shape (N, 3), add N bodies, which take only
        `mass`, `name` and `radius` besides. `source` is a file, a table or a SkyCoord.
        """
        self._require_turn()
        keys = {key: value for key, value in keys.items() if value is not None}
        first = len(self)
        if source is not None:
            if around is not None or keys.keys() - {"host"}:
                raise ValueError("a file or a table is added with only frame, orbits and host")
            with as_file(source) as path:
                given = keywords({**keys, "frame": frame, "orbits": orbits}, SOURCE=path)
                self._adopt(self._current().with_file(given, self._console()))
            return first
        for key in keys.keys() - _KEYS_OF_ADD:
            known = ", ".join((*BODY_KEYS, "around", "frame", "orbits", *ELEMENTS))
            raise ValueError(f"a body has no '{key}'; it takes {known}")
        if "mass" not in keys:
            raise ValueError("a body needs a mass, which may be 0")
        growing = self._growing or _core.GrowingScene(self._current())
        if keys.keys() & ELEMENTS or not (around is frame is orbits is None):
            keys = self._on_orbits(growing, keys, around, frame, orbits)
        try:
            if _holds_rows(keys.get("position")):
                self._add_many(growing, keys)
            else:
                growing.add_body(body_table(keys))
        except ValueError as error:
            raise ValueError(re.sub(r"^add:\d+: ", "", str(error))) from None
        self._growing, self._arrays = growing, {}
        return first

    def _on_orbits(
        self,
        growing: _core.GrowingScene,
        keys: dict[str, Any],
        around: Bodies | None,
        frame: str | None,
        orbits: str | None,
    ) -> dict[str, Any]:
        """The keys with positions and velocities in place of the elements."""
        if "position" in keys or "velocity" in keys:
            raise ValueError("a body has an orbit or a position and velocity, not both")
        given = {key: value for key, value in keys.items() if key in ELEMENTS or key == "mass"}
        rest = {key: value for key, value in keys.items() if key not in ELEMENTS}
        if any(map(is_list, given.values())):
            columns = element_arrays(self._held, given)
            x, v = growing.motions_on_orbits(
                columns["mass"], columns, self._focus(around), frame, orbits, self._console()
            )
            return {**rest, "mass": columns["mass"], "position": x, "velocity": v}
        values = {key: element_value(self._held, key, value) for key, value in given.items()}
        motion = growing.motion_on_orbit(
            values["mass"], values, self._focus(around), frame, orbits, self._console()
        )
        return {**rest, "position": motion[:3], "velocity": motion[3:]}

    def _add_many(self, growing: _core.GrowingScene, keys: dict[str, Any]) -> None:
        if keys.keys() - {"mass", "position", "velocity", "name", "radius"}:
            raise ValueError("bodies from arrays take only mass, name, radius and their motions")
        mass, x, v = self._arrays_of(keys["mass"], keys["position"], keys.get("velocity"))
        radius = names = None
        if "radius" in keys:
            radius = np.full(len(x), in_units(keys["radius"], "radius", self.units))
        if "name" in keys:
            if not is_list(keys["name"]):
                raise ValueError("name must be a list, with a name for each new body")
            names = [unicode_of("a name", name) for name in keys["name"]]
        growing.add_bodies(mass, x, v, radius, names)

    def remove(self, bodies: Bodies) -> None:
        """Takes out bodies, given by names, rows or a mask.

        Between runs their rows go, with those that are not `present`. In a callback rows stay.
        """
        self._require_turn()
        scene, rows = self._current(), self._rows(bodies)
        if self._busy.locked():
            self._adopt(scene.with_removals(rows, self._force(), self._console()))
        else:
            self._adopt(scene.without(rows))

    def centre(self) -> None:
        """Moves the bodies so that their centre of mass rests at the origin."""
        if not self.mass.sum() > 0:
            raise ValueError("there is no mass to find the centre of")
        self.position -= np.average(self.position, axis=0, weights=self.mass)
        self.velocity -= np.average(self.velocity, axis=0, weights=self.mass)

    # The settings

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings; `set` changes them."""
        texts = self._current().settings()
        texts["forces"] = texts.pop("with")
        return {key.replace("-", "_"): _number_or_text(text) for key, text in texts.items()}

    def _require_between_runs(self, what: str) -> None:
        if self._busy.locked():
            raise RuntimeError(f"the simulation is running; {what} can change only between runs")

    def set(self, **settings: Any) -> None:
        """Changes settings. `forces` replace all the others, and `units` convert the bodies."""
        self._require_between_runs("settings")
        self._set(settings)

    def _set(self, settings: dict[str, Any], *, joining: bool = False) -> None:
        """Forces replace those that are there, or are `joining` them."""
        functions, scene = self._functions, self._current()
        if settings.get("forces") is not None:
            named, given = split_forces(settings["forces"])
            if not joining or "none" in named:
                functions, settings["forces"] = given, ["none", *named]
            else:
                # The library has one entry for all the functions, whose kind may now change.
                functions = [*functions, *(one for one in given if one not in functions)]
                present = scene.settings()["with"].split()
                kept = [one for one in present if not one.startswith("custom")]
                scene = scene.with_settings(keywords({"forces": ["none", *kept]}), self._console())
                named = [one for one in named if one not in ("custom", "custom-field")]
                settings["forces"] = [*named, *split_forces(functions)[0]]
        lengths = settings.pop("softening") if is_list(settings.get("softening")) else None
        scene = scene.with_settings(keywords(settings), self._console())
        self._adopt(scene if lengths is None else _with_column(scene, "softening", lengths))
        self._functions = functions

    # Running

    def _visit(
        self, scene: _core.Scene, function: Callable[..., object], *arguments: Event
    ) -> tuple[object, _core.Scene | None]:
        self._adopt(scene)
        self._visitor = threading.get_ident()
        try:
            answer = function(self, *arguments)
        finally:
            self._visitor = None
        after = self._current()
        return answer, None if after is scene else after

    def run(
        self,
        until: Any = None,
        *,
        steps: int | None = None,
        duration: Any = None,
        times: Any = None,
        callback: Callable[["Simulation"], object] | None = None,
        callback_interval: Any = None,
        on_event: Callable[["Simulation", Event], object] | None = None,
        on_collision: Callable[["Simulation", Event], object] | None = None,
        progress: bool | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        """Runs `until` a time or a date, for a `duration`, or for some `steps`.

        Returns the keys of `run --json`. Given `times` or dates, it runs to the last of them, and
        also returns `times`, with the `position` and `velocity` at each.

        `options` are `output`, `every`, `interval`, `record`, `compress`, `final`, `verify` and
        `force`, as on the command line, and any setting, which stays as after `set`; but
        `forces` join those that are there.

        `callback(sim)` is called at each multiple of `callback_interval`, which is by default
        `interval`, or at the `times`.
        `on_event(sim, event)` hears of mergers, removals and the events of `stop_on`.
        `on_collision(sim, event)` decides for two bodies whose radii touch. Each may edit the
        bodies, and may return "stop". An event of `stop_on` ends the run unless `on_event` returns
        "continue", and two bodies merge if `on_collision` returns "merge".

        After an exception, Ctrl-C's too, the simulation is at its last whole step.
        """
        if not self._busy.acquire(blocking=False):
            raise RuntimeError("the simulation is running already")
        kept: list[_core.Scene] = []
        console = self._console(progress)
        before = self._scene, self._arrays, self._functions
        try:
            if options:
                self._take_settings(options)
            if self._arrays:
                self._adopt(self._current())
            callbacks = sampler = None
            if times is not None:
                if not (until is steps is duration is callback_interval is None):
                    raise ValueError("times take no until, steps, duration or callback_interval")
                sampler = Sampler(self, moments_of(times, self._scene), callback)
                until = f"{sampler.end!r}"
                callbacks = Callbacks(
                    self._visit, 0, sampler, on_event, on_collision, sampler.ahead
                )
            elif not (callback is callback_interval is on_event is on_collision is None):
                interval = self._callback_interval(callback, callback_interval, options)
                callbacks = Callbacks(self._visit, interval, callback, on_event, on_collision, [])
            if on_collision is not None and not self._scene.column("radius").any():
                raise ValueError("on_collision needs bodies with a radius")
            options.update(until=until, steps=steps, duration=duration)
            given = keywords(options, SOURCE=self._source) if self._source else keywords(options)
            report = self._scene.run(given, self._force(), callbacks, console, kept)
            return report | sampler.arrays() if sampler else report
        finally:
            if kept:
                self._adopt(kept[0])
            else:  # it never started
                self._scene, self._arrays, self._functions = before
            self._busy.release()
            console.status("")

    def _take_settings(self, options: dict[str, Any]) -> None:
        """Moves those that are among a run's `options` into the simulation."""
        for key in options.keys() & {"resume", "parameters", "add", "date"}:
            raise ValueError(f"`{key}` is for orrery.run or orrery.Simulation, not for a run")
        settings = {
            key: options.pop(key)
            for key in list(options)
            if key == "forces" or _core.is_setting(key.replace("_", "-"))
        }
        # The direction must also reach the run, which refuses an `until` that contradicts it.
        options.update(direction=settings.get("direction"))
        self._set(settings, joining=True)

    def _callback_interval(self, callback: object, given: Any, options: dict[str, Any]) -> float:
        if callback is None:
            if given is not None:
                raise ValueError("callback_interval needs a callback")
            return 0
        if given is None:
            given = options.get("interval")
            if options.get("output") is None:
                options.pop("interval", None)
        if given is None:
            raise ValueError("a callback needs a callback_interval")
        interval = self._scene.span_of("callback_interval", text_of("callback_interval", given))
        if interval <= 0:
            raise ValueError(f"callback_interval must be positive, not {given}")
        return interval

    # Measuring

    def diagnostics(self) -> dict[str, Any]:
        """The energies, both momenta, the mass, the centre of mass and the virial ratio."""
        return self._current().diagnostics(self._force(), self._console())

    def energy(self) -> float:
        """The conserved total, which includes what mergers and removals have taken."""
        return float(self.diagnostics()["energy"])

    def accelerations(self) -> Array:
        """By gravity and every other force."""
        return self._current().accelerations(self._force(), self._console())

    def jacobian(self, until: Any) -> Array:
        """The derivatives of the state at a time or date by the present state, which is kept.

        `jacobian[i, :, j, :]` has a row for each of x, y, z, vx, vy and vz of body i, and a column
        for each of mass, x, y, z, vx, vy and vz of body j. It takes up to 20 bodies, and uses
        `radau15` unless both `integrator` and `dt` are given.
        """
        scene = self._current()
        end = scene.time_of("until", text_of("until", until))
        found = scene.jacobian(end, self._force(), self._console())
        return found.reshape(len(self), 6, len(self), 7)

    def elements(
        self, around: Bodies | None = None, *, frame: str | None = None, orbits: str | None = None
    ) -> dict[str, Array]:
        """Osculating elements by the keys of `add`, each with a row for each body.

        They are `around` a body or the centre of mass of several, or else about what each body
        orbits, whose row is under `primary`. The rows of the central bodies, and of bodies that
        have gone, are NaN. `frame` and `orbits` are as in `add`, and angles are in degrees.
        """
        table = self._current().elements(self._focus(around), frame, orbits)
        found = dict(zip((*ELEMENTS, "primary"), table.T, strict=True))
        del found["epoch"]
        return found

    def info(self) -> dict[str, Any]:
        """The keys of `orrery info --json`."""
        return dict(json.loads(self._current().info()))

    # Files and pictures

    def observe(self, **options: Any) -> dict[str, Any]:
        """What `orrery.observe` finds from here on. The simulation stays where it is."""
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "simulation.toml")
            self.save(path)
            return _observing.observe(path, **options)

    def save(self, path: Path, *, force: bool = False, **options: Any) -> None:
        """Writes a .toml scene, which loads to the same bits, or what `orrery.convert` writes."""
        name = text_of("path", path)
        if not name.lower().endswith(".toml"):
            for key in options.keys() - {"to", "ecliptic", "frame", "orbits", "page"}:
                raise ValueError(
                    f"save takes force, to, frame, orbits, ecliptic and page, not '{key}'"
                )
            given = keywords({**with_page(options), "force": force}, SOURCE=self._source, OUT=name)
            self._current().convert(given, self._console())
        elif options:
            raise ValueError(f"a scene file takes no '{next(iter(options))}'")
        else:
            self._current().with_method().save(os.fsencode(name), bool(force))

    def plot(self, ax: Any = None, *, plane: str = "xy", orbits: bool = True, **style: Any) -> Any:
        """Draws the bodies on Matplotlib axes, and returns those. `style` goes to `scatter`."""
        return _plot.plot(self._current(), ax, plane, orbits, style)

    def view(self, *arguments: str, program: Path = "orrery") -> None:
        """Shows a copy in the window of `orrery view`, with its `arguments`, until that closes."""
        found = shutil.which(os.fsdecode(program))
        if found is None:
            raise FileNotFoundError(
                f"the window is in the program {os.fsdecode(program)!r}, which was not found; "
                "install it, or give its path as `program`"
            )
        if self._functions:
            raise ValueError("the window cannot run a force that is written in Python")
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "simulation.toml")
            self.save(path)
            result = subprocess.run([found, "view", path, *arguments], stderr=subprocess.PIPE)
        if result.returncode != 0:
            message = result.stderr.decode(errors="replace").strip()
            raise _core.RunError(message or f"the window ended with status {result.returncode}")

    def widget(self, *, height: int = 600, page: Path | None = None) -> Any:
        """A copy in a live window for a notebook, `height` pixels high. It needs anywidget.

        The copy runs in the reader's browser. `page` is an orrery.html, in place of the wheel's.
        """
        try:
            from ._widget import PageWidget
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("sim.widget() needs `pip install anywidget`") from error
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "simulation.html")
            self.save(path, page=page)
            with open(path, encoding="utf-8") as file:
                return PageWidget(_html=file.read(), height=height)

    def copy(self) -> "Simulation":
        """An independent simulation, which goes on to the same bits."""
        twin = self._of(self._current(), self._source)
        twin._functions = self._functions
        twin._said = set(self._said)
        return twin

    def __copy__(self) -> "Simulation":
        return self.copy()

    def __getstate__(self) -> dict[str, Any]:
        scene = self._current()
        state = {
            "origin": scene.origin(),
            "functions": self._functions,
            "said": self._said,
            "source": self._source,
        }
        if scene.size == 0:
            return {**state, "settings": scene.settings(), "time": scene.time}
        return {**state, "scene": scene.file_text()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "scene" in state:
            scene = _core.Scene.from_file_text(state["scene"])
        else:
            scene = _core.Scene.without_bodies()
            scene = scene.with_settings(keywords(state["settings"]), Console())
            scene = scene.with_time(state["time"])
        self._start(scene.with_origin(*state["origin"]), state["functions"])
        self._source = state["source"]
        self._said.update(state["said"])
