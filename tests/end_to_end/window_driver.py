"""Works the real window with xdotool, and watches it through `orrery view --status`."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager

PATIENCE = 120  # seconds; reached only by a hang


@contextmanager
def virtual_display():
    """Yields the name of a fresh Xvfb display."""
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    with server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


class Window:
    """`window["time"]` is an entry of the newest status."""

    def __init__(self, program, folder, display, arguments, environment=None):
        self.folder = folder
        self.environment = {**os.environ, "DISPLAY": display, **(environment or {})}
        self.environment.pop("WAYLAND_DISPLAY", None)
        self.status_file = folder / "status.json"
        self.status_file.unlink(missing_ok=True)
        self.log = folder / "window.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [program, *map(str, arguments), "--status", self.status_file],
                cwd=folder,
                env=self.environment,
                stderr=log,
            )

    def __enter__(self):
        try:
            self.wait_until(lambda status: status["loaded"])
            self.id = self.xdotool("search", "--pid", self.process.pid, "--class", "orrery")
            self.xdotool("windowmove", self.id, 0, 0, "windowfocus", self.id, "mousemove", 1, 1)
            self.settle()
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, error, *_):
        try:
            if error is None:
                self.close()
        finally:
            self.process.kill()
            self.process.wait()

    def close(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        assert self["gl_errors"] == 0

    def status(self):
        return json.loads(self.status_file.read_text())

    def __getitem__(self, key):
        return self.status()[key]

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        status = None
        while time.monotonic() < deadline:
            assert self.process.poll() is None, self.log.read_text()
            if self.status_file.exists() and condition(status := self.status()):
                return status
            time.sleep(0.01)
        raise AssertionError(f"gave up waiting; the last status was {status}")

    def wait_frames(self, count):
        goal = self["frames"] + count
        self.wait_until(lambda status: status["frames"] >= goal)

    def settle(self):
        """Returns the status once all input so far has taken effect."""
        self.wait_frames(4)
        return self.wait_until(lambda status: status["caught_up"])

    def at_rest(self):
        """Returns the status once the run has paused and has been measured."""
        self.settle()
        return self.wait_until(lambda status: status["idle"] and status["caught_up"])

    def xdotool(self, *arguments):
        return subprocess.run(
            ["xdotool", *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=True,
        ).stdout.strip()

    def tap(self, *keys):
        # GLFW takes two presses of one key in the same millisecond for one.
        self.xdotool("key", "--delay", 3, *keys)

    def press(self, *keys):
        self.tap(*keys)
        return self.settle()

    def place_of(self, control):
        return self.wait_until(lambda status: control in status["controls"])["controls"][control]

    def move_to(self, x, y):
        self.xdotool("mousemove", round(x), round(y))
        self.wait_frames(2)

    def click_at(self, x, y):
        self.move_to(x, y)
        self.xdotool("click", "--delay", 0, 1)
        return self.settle()

    def click(self, *controls):
        for control in controls:
            status = self.click_at(*self.place_of(control))
        return status

    def drag(self, start, end, button=1):
        self.move_to(*start)
        self.xdotool("mousedown", button)
        self.wait_frames(2)
        self.move_to(*end)
        self.xdotool("mouseup", button)
        return self.settle()

    def type_in(self, field, text):
        self.click(field)
        self.wait_until(lambda status: status["typing"])
        self.xdotool("type", "--delay", 3, "--", text)
        self.wait_frames(2)
        return self.press("Return")

    def last_message(self):
        return self.settle()["messages"][-1]["text"]

    def saved_file(self, key, pattern):
        """Presses a key and returns the file that it makes."""
        before = set(self.folder.glob(pattern))
        self.press(key)
        self.wait_until(lambda _: set(self.folder.glob(pattern)) > before)
        return (set(self.folder.glob(pattern)) - before).pop()
