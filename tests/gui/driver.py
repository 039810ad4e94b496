"""Works Studio's real window, on an X server of its own, with real key and mouse events.

Its transcript says what is on screen and where, so nothing here knows the layout or waits for a fixed time.
"""

import json
import os
import re
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("NONIUS_STUDIO", "")
IS_WINDOWS = PROGRAM.endswith(".exe")
LAUNCHER = [str(ROOT / "scripts/wine")] if IS_WINDOWS else []
PATIENCE_S = 150
POLL_S = 0.02


def native(path):
    """A path as the program under test writes it."""
    return "Z:" + str(path).replace("/", "\\") if IS_WINDOWS else str(path)


def wait_for_wine():
    """Wine's prefix keeps its display until the last of its programs has ended."""
    prefix = {"WINEPREFIX": str(ROOT / ".cache/wine-with-display")}
    subprocess.run(["wineserver", "--wait"], env=os.environ | prefix, capture_output=True, check=False)


def read_ply(path):
    """The vertices of a binary PLY file, by property name."""
    header, data = path.read_bytes().split(b"end_header\n", 1)
    types = {"float": "<f4", "double": "<f8", "uchar": "u1", "uint": "<u4", "int": "<i4"}
    count, properties = re.search(r"element vertex (\d+)\n((?:property .*\n)+)", header.decode()).groups()
    fields = [(name, types[kind]) for _, kind, name in map(str.split, properties.splitlines())]
    return np.frombuffer(data, fields, int(count))


class Screen:
    """An X server whose pixels lie in a file."""

    def __init__(self, folder, width, height):
        self.file = folder / "Xvfb_screen0"
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-fbdir", folder]
        self.server = subprocess.Popen(
            [*command, "-nolisten", "tcp", "-noreset", "-nocursor"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        with self.server.stdout as announcement:
            self.name = ":" + announcement.readline().decode().strip()

    def close(self):
        self.server.terminate()
        self.server.wait()

    def pixels(self):
        """Rows of red, green and blue, from the XWD file."""
        data = self.file.read_bytes()
        width, height = struct.unpack_from(">II", data, 16)
        return (
            np.frombuffer(data[-width * height * 4 :], np.uint8)
            .reshape(height, width, 4)[..., 2::-1]
            .astype(int)
        )


class Studio:
    def __init__(self, screen, folder, *arguments, program=PROGRAM, **variables):
        self.screen = screen
        self.transcript = folder / "transcript.json"
        self.transcript.unlink(missing_ok=True)
        self.environment = os.environ | {
            "DISPLAY": screen.name,
            "NONIUS_WINE_DISPLAY": screen.name,
            "NONIUS_HOME": native(folder / "home"),
            "NONIUS_STUDIO_TRANSCRIPT": native(self.transcript),
            **variables,
        }
        self.process = subprocess.Popen([*LAUNCHER, program, *arguments], cwd=folder, env=self.environment)
        self.frame = {"title": "", "items": [], "strokes": 0, "idle": False}
        self.corner = (0, 0)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, check=False
        ).stdout

    def wait_for(self, what, condition):
        """Returns the condition's first true value."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            if self.transcript.exists():
                self.frame = json.loads(self.transcript.read_text(encoding="utf-8"))
            if result := condition():
                return result
            if self.process.poll() is not None or time.monotonic() > deadline:
                shown = [item["name"] for item in self.items("[ -~]", "text")]
                raise AssertionError(
                    f"waited in vain for {what} (exit status {self.process.poll()}); shown: {shown}"
                )
            time.sleep(POLL_S)

    def settle(self):
        self.wait_for("rest", lambda: self.frame["idle"])

    def find_window(self, title):
        return self.wait_for(title, lambda: self.xdotool("search", "--onlyvisible", "--name", title).split())[
            0
        ]

    def focus(self):
        """There is no window manager to do it."""
        window = self.find_window("Nonius Studio")
        self.xdotool("windowfocus", "--sync", window)
        place = dict(line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", window).split())
        self.corner = (int(place["X"]), int(place["Y"]))

    # Looking

    def items(self, pattern, role):
        return [
            item for item in self.frame["items"] if item["role"] == role and re.search(pattern, item["name"])
        ]

    def shows(self, pattern):
        return bool(self.items(pattern, "text"))

    def read(self, pattern):
        """Waits for a text, and returns its match."""
        return re.search(pattern, self.wait_for(pattern, lambda: self.items(pattern, "text"))[0]["name"])

    def read_count(self, pattern):
        return int(self.read(r"([\d,]+) " + pattern)[1].replace(",", ""))

    def area(self, name):
        """Of the last control with this name, which may be followed by a shortcut: the one on top."""
        pattern = f"^{re.escape(name)}( \\(.*\\))?$"
        x, y, width, height = self.wait_for(
            name, lambda: self.items(pattern, "control") + self.items(pattern, "focus")
        )[-1]["area"]
        return x + self.corner[0], y + self.corner[1], width, height

    def place(self, name, across=0.5, down=0.5):
        x, y, width, height = self.area(name)
        return round(x + width * across), round(y + height * down)

    def picture(self, name="3D view"):
        """The middle of a view, clear of what floats over its edges."""
        self.settle()
        (left, top), (right, bottom) = self.place(name, 0.18, 0.15), self.place(name, 0.82, 0.85)
        return self.screen.pixels()[top:bottom, left:right]

    def wait_for_picture(self, what, condition, name="3D view"):
        self.wait_for(what, lambda: condition(self.picture(name)))
        return self.picture(name)

    # Acting. Each returns once Studio has taken it in, and has come to rest unless `settles` is false.

    def strike(self, count, *words, settles=True):
        due = self.frame["strokes"] + count
        self.xdotool(*words)
        self.wait_for(f"{words} to arrive", lambda: self.frame["strokes"] >= due)
        if settles:
            self.settle()

    def press(self, key, settles=True):
        self.strike(1, "key", key, settles=settles)

    def type(self, text):
        # GLFW takes a key that is struck twice within a millisecond for one.
        self.strike(len(text), "type", "--delay", 6, "--", text)

    def click_at(self, place, button=1, settles=True):
        self.strike(1, "mousemove", *place, "click", "--delay", 0, button, settles=settles)

    def click(self, *names, settles=True):
        for name in names:
            self.click_at(self.place(name), settles=settles)

    def drag(self, start, *places, button=1):
        moves = [word for place in places for word in ("mousemove", *place)]
        self.strike(1, "mousemove", *start, "mousedown", button, *moves, "mouseup", button)

    def fill(self, name, text):
        self.click(name)
        self.type(text)
        self.press("Return")

    def choose_file(self, title, path, settles=True):
        """Answers the file dialog that is opening, be it Studio's own or that of Windows."""
        if not IS_WINDOWS:
            self.wait_for(title, lambda: self.shows(title) and self.items("File name", "focus"))
            self.settle()
            self.type(str(path))
            self.press("Return", settles=settles)
            return
        dialog = self.find_window(title)
        self.xdotool("windowfocus", "--sync", dialog)
        self.xdotool("key", "Home", "shift+End")
        self.xdotool("type", native(path))
        self.xdotool("key", "Return")
        self.wait_for(
            "the dialog to close",
            lambda: dialog not in self.xdotool("search", "--onlyvisible", "--name", title),
        )
        self.focus()

    def browse(self, name, title, path):
        """Clicks what opens a file dialog. That of Windows holds the window up, so no rest is awaited."""
        if IS_WINDOWS:
            self.xdotool("mousemove", *self.place(name), "click", 1)
        else:
            self.click(name)
        self.choose_file(title, path)

    def use_file(self, key, title, path, outcome):
        self.xdotool("key", key)
        self.choose_file(title, path)
        self.read(outcome)
        self.settle()

    def wait_for_exit(self):
        return self.process.wait(PATIENCE_S)


@unittest.skipUnless(PROGRAM, "nonius-studio was not built")
class WindowTest(unittest.TestCase):
    size = (1280, 720)

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.screen = Screen(self.folder, *self.size)
        self.addCleanup(self.screen.close)
        if IS_WINDOWS:
            wait_for_wine()
            self.addCleanup(wait_for_wine)

    def start(self, *arguments, **variables):
        studio = Studio(self.screen, self.folder, *arguments, **variables)
        self.addCleanup(studio.kill)
        studio.focus()
        studio.settle()
        return studio

    def nonius(self, *arguments):
        command = [*LAUNCHER, os.environ["NONIUS"], *arguments, "--json"]
        return json.loads(subprocess.run(command, cwd=self.folder, check=True, capture_output=True).stdout)
