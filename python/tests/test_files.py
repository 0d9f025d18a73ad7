"""Trajectories, and the commands on files."""

import os
from pathlib import Path

import h5py
import numpy as np
import pytest

import orrery


def test_a_simulation_has_its_box_and_redshift():
    sim = orrery.Simulation("cosmic-web", bodies=512, box=30)
    seen = []
    sim.run(until="z=24", callback=lambda now: seen.append(now.redshift), callback_interval="60Myr")
    assert seen[-2] > seen[-1] > 24
    assert (sim.box, sim.redshift, sim.scale_factor) == pytest.approx((30, 24, 0.04))
    assert (orrery.Simulation("kepler").box, orrery.Simulation("kepler").redshift) == (0, 0)


def test_a_box_takes_bodies_from_arrays():
    sim = orrery.Simulation("cosmic-web", bodies=8, box=20, parameters={"redshift": 9})
    sim.position = np.indices((2, 2, 2)).reshape(3, -1).T * 10.0
    sim.velocity = np.full((8, 3), 100.0)
    sim.run(until="z=4")
    # A lattice feels no force, so its peculiar velocity falls as 1 / a.
    assert np.asarray(sim.velocity) == pytest.approx(50, rel=1e-3)


@pytest.mark.parametrize("answer", [None, "stop"])
def test_a_callback_does_not_spoil_a_boxs_energy(answer):
    def nudge(now):
        now.velocity[0, 0] += 1e-3
        return answer

    sim = orrery.Simulation("cosmic-web", bodies=512)
    result = sim.run(until="z=0", callback=nudge, callback_interval="5Gyr")
    assert result["relative_energy_error"] < 3e-3


def test_a_trajectory_has_its_box_and_redshifts():
    orrery.Simulation("cosmic-web", bodies=8, box=20).run(until="z=24", output="box.h5")
    with orrery.open("box.h5") as run:
        assert run.box == 20
        assert run.redshift[[0, -1]] == pytest.approx([49, 24])
        assert run.scale_factor[[0, -1]] == pytest.approx([0.02, 0.04])
    orrery.Simulation("kepler").run(steps=1, output="open.h5")
    with orrery.open("open.h5") as run:
        assert (run.box, list(run.redshift), list(run.scale_factor)) == (0, [0, 0], [1, 1])


def test_frames_are_those_that_h5py_reads():
    sim = orrery.Simulation("solar-system")
    sim.run(until="1yr", output=Path("run.h5"), interval="30day")
    with h5py.File("run.h5") as file:
        expected = file["particles/trajectory/position/value"][:]
    with orrery.open("run.h5") as run:
        assert list(run.time) == [*range(0, 361, 30), 365.25]
        assert run.position.shape == expected.shape and run.names == sim.names
        for key in (
            -1,
            np.s_[2:9:3],
            np.s_[:, 3],
            np.s_[..., 0],
            np.s_[4, 2, 1],
            [3, 1],
            np.s_[:0],
        ):
            assert np.array_equal(run.position[key], expected[key])
        assert np.array_equal(run.position, expected)
        assert np.array_equal(run.velocity[-1], sim.velocity)
        assert np.array_equal(run.mass[0], sim.mass)
        assert (run.step[-1], run.energy[-1]) == (sim.step, sim.energy())
        assert run.simulation().run(steps=3)["state_hash"] == sim.run(steps=3)["state_hash"]
        with pytest.raises(IndexError):
            run.position[14]
        frames = run.position
    with pytest.raises(ValueError, match="closed"):
        frames[0]


def test_a_trajectory_resumes_while_it_is_open():
    expected = orrery.run("kepler", steps=30)["state_hash"]
    orrery.run("kepler", steps=10, output="run.h5", every=5)
    earlier = orrery.open("run.h5")
    assert orrery.run(resume="run.h5", steps=20)["state_hash"] == expected
    assert (len(list(earlier.position)), len(orrery.open("run.h5"))) == (3, 7)


def test_record_takes_names_and_rows():
    orrery.Simulation("solar-system").run(steps=1, output="run.h5", record=["Jupiter", 0])
    assert orrery.open("run.h5").names == ("Sun", "Jupiter")


def test_info_and_convert_are_the_programs(program):
    assert orrery.info("plummer", bodies=50) == program("info", "plummer", "--bodies", 50, "--json")
    program("convert", "solar-system", "theirs.csv", "--to", "elements", "--ecliptic")
    orrery.convert("solar-system", "ours.csv", to="elements", ecliptic=True)
    orrery.Simulation("solar-system").save("saved.csv", to="elements", ecliptic=True)
    assert len({Path(f"{name}.csv").read_text() for name in ("theirs", "ours", "saved")}) == 1
    assert "kepler" in orrery.scenes()


@pytest.mark.parametrize("name", ["a.toml", "a.csv", "a.hdf5", os.fsdecode(b"caf\xe9.csv")])
def test_a_file_is_replaced_only_by_force(name):
    sim = orrery.Simulation("figure-eight")
    Path(name).write_text("precious")
    with pytest.raises(ValueError, match="`force`"):
        sim.save(name)
    assert Path(name).read_text() == "precious"
    sim.save(name, force=True)
    assert np.array_equal(orrery.Simulation(name).velocity, sim.velocity)


def test_the_trajectory_that_a_simulation_came_from_is_not_replaced():
    orrery.run("kepler", steps=10, output="run.h5", every=5)
    for sim in (orrery.Simulation("run.h5"), orrery.open("run.h5").simulation(0).copy()):
        with pytest.raises(ValueError, match="would replace the trajectory"):
            sim.run(steps=1, output="run.h5", force=True)
        with pytest.raises(ValueError, match="would replace the trajectory"):
            sim.save("run.h5", force=True)
    assert len(orrery.open("run.h5")) == 3


def test_what_is_no_trajectory_is_refused():
    Path("text.h5").write_text("text")
    for name in ("text.h5", "absent.h5"):
        with pytest.raises(ValueError, match=name):
            orrery.open(name)


@pytest.mark.parametrize("count", [1, 3000])
def test_a_scene_file_keeps_non_gravitational_forces(tmp_path, count):
    sim = orrery.Simulation("apophis")
    sim.add(mass=0, semi_major_axis=np.linspace(2, 3, count))
    sim.add(mass=0, semi_major_axis=4, A3=1e-9, DT=-20, sublimation=1)
    sim.A2[11:-1] = -1e-13
    sim.save(tmp_path / "saved.toml")
    again = orrery.Simulation(tmp_path / "saved.toml")
    assert (again.A2 == sim.A2).all()
    assert (again.accelerations() == sim.accelerations()).all()
