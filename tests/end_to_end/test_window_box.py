"""The ways of looking at a periodic box, in the window and in pictures."""

import os
import tomllib

import numpy as np
import pytest
from test_render import frames_of

BOX = ("cosmic-web", "--bodies", 1728, "--solver", "mesh", "--threads", 1)
PICTURE = ("--size", "160x120", "--no-text", "--radius", 40)


def test_the_panel_sets_the_view_of_a_box_and_a_saved_scene_keeps_it(orrery, view):
    with view(*BOX, "--paused", size="1280x900") as window:
        assert window["box"] == {"expanding": False, "slice": 0, "flight": 0, "flown": 0}
        box = window.click("Tab/View", "Size/expanding", "Slice", "Flight")["box"]
        assert box["expanding"]
        assert min(box["slice"], box["flight"]) > 0
        window.wait_until(lambda status: status["box"]["flown"] > box["flown"])
        saved = window.saved_file("ctrl+s", "*.toml")
        window.click("Tab/Twin", "Twin matter/100%")
        window.press("space")
        window.wait_until(lambda status: status["step"] > 5)
        assert not any(message["error"] for message in window["messages"])
        window.press("x")
        window.wait_until(lambda status: "go on expanding" in str(status["messages"]))
    kept = tomllib.loads(saved.read_text())["view"]
    assert kept["colour_by"] == "density"
    assert all(kept[key] == box[key] for key in ("expanding", "slice", "flight"))
    with view(saved, "--paused") as window:
        assert window["box"]["slice"] == box["slice"]


def test_each_flag_changes_the_picture_of_a_box(orrery):
    orrery("run", *BOX, "--until", "z=1", "--output", "web.h5")

    def film(*flags):
        orrery("render", "web.h5", *PICTURE, *flags, "--frames", 2, "--output", "a.mkv", "--force")
        return frames_of(orrery.folder / "a.mkv")[-1]

    def lit(picture):
        return np.count_nonzero(picture.max(axis=2) > 30)

    whole = film()
    assert 0.2 < lit(film("--expanding")) / lit(whole) < 0.4
    assert lit(film("--flight", 1)) > 1.3 * lit(whole)
    assert lit(film("--slice", 5)) < 0.8 * lit(whole)
    assert np.abs(film("--slice", 5, "--flight", 50, "--fps", 2) - film("--slice", 5)).max() > 50


def test_a_box_looks_the_same_without_compute_shaders(orrery):
    orrery("run", *BOX, "--until", "z=1", "--output", "web.h5")
    pictures, last = [], ("--until", "z=1")
    for name, hidden in (("computed.png", ""), ("drawn.png", "-GL_ARB_compute_shader")):
        environment = os.environ | {"MESA_EXTENSION_OVERRIDE": hidden}
        done = orrery("render", "web.h5", *PICTURE, *last, "--output", name, env=environment)
        if "NVIDIA" in done.stdout + done.stderr:
            pytest.skip("only Mesa can hide an extension")
        pictures.append(frames_of(orrery.folder / name)[0].astype(int))
    assert pictures[0].max() > 150
    assert np.abs(pictures[0] - pictures[1]).max() <= 3


def test_a_twin_in_another_universe_is_drawn_and_compared(orrery):
    twin = (*BOX, "--against", "cosmology=omega_m=1,h=0.5", "--until", "z=0")
    orrery("render", *twin, *PICTURE, "--side-by-side", "--output", "a.png")
    ours, other = np.split(frames_of(orrery.folder / "a.png")[0], 2, axis=1)
    assert other[..., 0].sum() > 1.05 * ours[..., 0].sum()
    assert "apart" in orrery("compare", *twin).stdout


def test_open_space_has_no_view_of_a_box(orrery):
    for flags in (["--slice", 1], ["--flight", 1], ["--expanding"], ["--colour-by", "density"]):
        result = orrery("render", "kepler", *flags, "--output", "a.png", status=2)
        assert "is for a periodic box" in result.stderr
