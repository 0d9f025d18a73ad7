"""A trajectory's states between its frames, against Kepler's laws and against runs to there."""

import h5py
import numpy as np
import pytest

BACKWARD_BOX = "A box that shrinks"


@pytest.fixture
def circle(orrery, tmp_path):
    """Records a test particle whose period is 2 pi, with a frame at each whole time up to 2."""
    (tmp_path / "circle.csv").write_text("mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,1,0\n")
    orrery("run", "circle.csv", "--until", 2, "--interval", 1, "--output", "run.h5")


@pytest.fixture
def place(orrery, tmp_path):
    """The particle's x and y at a time."""

    def find(*words):
        orrery("convert", words[0], "then.csv", "--force", *words[1:])
        lines = (tmp_path / "then.csv").read_text().splitlines()
        table = np.genfromtxt([x for x in lines if x[0] != "#"], delimiter=",", names=True)
        return np.array([table["x"][1], table["y"][1]])

    return find


@pytest.mark.parametrize(
    "method",
    [
        [],
        ["--precision", "double"],
        ["--G", 1],
        ["--seed", 8],
        ["--tolerance", 1e-9],
        ["--integrator", "rk4", "--dt", 0.01],
    ],
    ids=lambda words: "".join(words[:1]),
)
def test_another_method_starts_from_the_frame_before(orrery, circle, place, method):
    # No run back from the end could undo this change of G.
    orrery("run", "--resume", "run.h5", "--until", 3, "--G", 4)
    orrery("run", "--resume", "run.h5", "--until", 4, "--G", 1)
    assert place("run.h5", "--at", 0.5, *method) == pytest.approx(
        [np.cos(0.5), np.sin(0.5)], abs=1e-6
    )


def test_a_moment_after_a_change_of_forces_has_the_new_ones(orrery, circle, place):
    orrery("run", "--resume", "run.h5", "--until", 4, "--G", 1e-12)
    straight_on = np.array([np.cos(2), np.sin(2)]) + 0.5 * np.array([-np.sin(2), np.cos(2)])
    assert place("run.h5", "--at", 2.5) == pytest.approx(straight_on, abs=1e-6)


def test_other_forces_start_from_the_end_and_say_so(orrery, circle, place):
    words = ["--at", 1.5, "--G", 1e-12]
    straight_back = np.array([np.cos(2), np.sin(2)]) - 0.5 * np.array([-np.sin(2), np.cos(2)])
    assert place("run.h5", *words) == pytest.approx(straight_back, abs=1e-6)
    said = orrery("convert", "run.h5", "other.csv", *words).stderr
    assert "With --G," in said and "from the last frame" in said


def test_a_setting_of_part_of_a_run_holds_only_there(orrery, circle, place):
    orrery("run", "--resume", "run.h5", "--until", 4, "--G", 4)
    assert place("run.h5", "--at", 0.5, "--G", 1) == pytest.approx(
        [np.cos(0.5), np.sin(0.5)], abs=1e-6
    )
    for time, stated, recorded in [(0.5, 4, 1), (3.5, 1, 4)]:
        refused = orrery("convert", "run.h5", "a.csv", "--at", time, "--G", stated, status=2)
        assert f"has --G {recorded} at t = {time}" in refused.stderr


def test_a_box_is_never_run_back_in_place_of_its_frames(orrery, tmp_path):
    orrery("run", "cosmic-web", "--bodies", 512, "--until", "z=3", "--output", "run.h5")
    start = ["observe", "run.h5", "--power", "--at", "z=49"]
    assert orrery(*start, "--seed", 8).stdout == orrery(*start).stdout
    assert "leave out --softening" in orrery(*start, "--softening", 0.3, status=2).stderr
    orrery("convert", "run.h5", "later.hdf5", "--at", "z=2", "--softening", 0.3)
    with h5py.File(tmp_path / "later.hdf5") as later:
        assert later["Header"].attrs["Redshift"] == pytest.approx(2)


def test_a_bare_number_among_redshifts_is_refused(orrery):
    words = ["observe", "cosmic-web", "--bodies", 512, "--power", "--at", "z=1,0.02"]
    assert "give each its z=" in orrery(*words, status=2).stderr


def test_a_box_that_is_run_back_gets_a_note(orrery):
    orrery("run", "cosmic-web", "--bodies", 512, "--until", "z=3", "--output", "run.h5")
    orrery("convert", "run.h5", "end.hdf5")
    assert BACKWARD_BOX not in orrery("convert", "run.h5", "a.hdf5", "--at", "z=4").stderr
    assert BACKWARD_BOX in orrery("convert", "end.hdf5", "b.hdf5", "--at", "z=4").stderr
