"""Parts without a turntable: from picked points, from still scans, and by hand."""

import json
import unittest

import numpy as np
from driver import WindowTest

CASTING_MM3 = 428_000


def use_small_simulator(folder):
    source = {"scene": "casting", "rig": "mono", "size": "200x160"}
    (folder / "home").mkdir()
    preferences = {"format": 1, "patterns": "1/6/36:4", "source": source}
    (folder / "home/preferences.json").write_text(json.dumps(preferences), encoding="utf-8")


class WholePart(WindowTest):
    def test_picked_points_place_a_pipe_that_can_slide(self):
        turn, along = (
            axis.ravel() for axis in np.meshgrid(np.linspace(0, np.pi, 60), np.linspace(0, 100, 60))
        )
        for name in ("a.xyz", "b.xyz"):
            np.savetxt(self.folder / name, np.c_[along, 30 * np.cos(turn), 400 - 30 * np.sin(turn)])
        studio = self.start("--device", "cpu", "a.xyz", "b.xyz")
        studio.click("Part", "Pick points…")
        studio.click_at(studio.place("3D view", 0.3, 0.5))
        studio.read("^Point 1 on a.xyz$")
        studio.press("BackSpace")
        self.assertFalse(studio.shows("^Point 1"))
        for across, down in ((0.28, 0.47), (0.36, 0.47), (0.28, 0.55)):
            studio.click_at(studio.place("3D view", across, down))
            studio.click_at(studio.place("3D view", across + 0.4, down))
        studio.read("^2 scans fit")
        studio.read("^Can slide in 2 of 6 ways$")

    def test_scan_clean_align_and_fuse(self):
        use_small_simulator(self.folder)
        studio = self.start("--device", "cpu")
        for _ in range(3):
            studio.press("F5")
        studio.press("t")
        studio.click("Align 3 scans")
        self.assertLess(float(studio.read(r"^3 scans fit, within ([\d.]+) mm")[1]), 0.5)
        studio.read("^Scan 1 and Scan 2$")

        studio.fill("Triangles", "5,000")
        studio.click("Fuse 3 scans")
        self.assertLessEqual(studio.read_count("faces, simulated"), 5000)
        volume = float(studio.read(r"^([\d.]+) mm³$")[1])
        # Three views from above leave its lower part out, and the lid is reported.
        self.assertTrue(0.4 < volume / CASTING_MM3 < 1)
        self.assertGreater(float(studio.read(r"^([\d.]+)% of the area$")[1]), 20)
        studio.click("Measure it")
        studio.read("Filled, not measured")

    def test_a_handheld_run_joins_the_list(self):
        use_small_simulator(self.folder)
        studio = self.start("--device", "cpu")
        studio.click("Handheld")
        studio.click("Start", settles=False)
        studio.read("^Scanned$")
        studio.read("^Next view$")
        studio.press("F5", settles=False)
        self.assertGreater(studio.read_count("points, simulated"), 1000)
        studio.read("^Fuse Handheld 1$")


if __name__ == "__main__":
    unittest.main()
