"""A seeded random user of the window."""

import random
from pathlib import Path

# Device, precision, FMA, integrator, solver, twin, rewind, pace, edits and the camera.
QUICK_KEYS = [*"gpmiotsrxfcl", "Left", "Right", "space", "minus", "equal", "ctrl+z", "Delete"]
# Scenes, N, recording, and the window's own looks.
SLOW_KEYS = ["n", "shift+n", "bracketleft", "bracketright", "d", "d", "Tab", "F2", "F1", "F11"]
SIZES = [(640, 360), (500, 500), (800, 300), (40, 30), (641, 359)]


def act(window, chance):
    window.tap(*chance.choices(QUICK_KEYS, k=50), *chance.choices(SLOW_KEYS, k=2))
    match chance.randrange(8):
        case 0:
            window.xdotool("windowsize", window.id, *chance.choice(SIZES))
        case 1:  # with no window manager, this is what minimising comes to
            window.xdotool("windowunmap", "--sync", window.id, "windowmap", "--sync", window.id)
        case 2:
            window.click_at(*window["centre"])
        case _:
            controls = window.status().get("controls", {})
            if choices := sorted(set(controls) - {"Film a video"}):
                window.click_at(*controls[chance.choice(choices)])
                window.tap("Escape")
    window.xdotool("windowfocus", window.id)
    window.settle()


def open_files(window):
    return len(list(Path(f"/proc/{window.process.pid}/fd").iterdir()))


def play_round(window, seed, commands):
    """Acts until the simulation has obeyed so many more commands, and comes back to rest."""
    chance = random.Random(seed)
    goal = window["commands_done"] + commands
    while window["commands_done"] < goal:
        act(window, chance)
    window.press("Escape", "Escape", "Escape", "Escape")
    window.xdotool("windowsize", window.id, *SIZES[0])
    if "Scene menu" not in window.settle()["controls"]:
        window.press("Tab")
    window.click("Scene menu", "Scene menu/kepler")
    window.press("s")
    assert window.at_rest()["bodies"] == 2
