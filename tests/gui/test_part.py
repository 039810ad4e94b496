"""The simulated casting without a turntable: from still scans, and by hand."""

import json
import unittest

from driver import WindowTest

CASTING_MM3 = 428_000


def use_small_simulator(folder):
    source = {"scene": "casting", "rig": "mono", "size": "200x160"}
    (folder / "home").mkdir()
    preferences = {"format": 1, "patterns": "1/6/36:4", "source": source}
    (folder / "home/preferences.json").write_text(json.dumps(preferences), encoding="utf-8")


class WholePart(WindowTest):
    def pick_a_point_on_each(self, studio):
        studio.click("Pick points…")
        studio.click_at(studio.place("3D view", 0.3, 0.5))
        studio.read("^Click place 1 on Scan 3$")
        studio.click_at(studio.place("3D view", 0.7, 0.5))
        self.assertTrue(studio.shows("^Point 1 on Scan 1$") and studio.shows("^Point 1 on Scan 3$"))
        studio.press("BackSpace")
        self.assertFalse(studio.shows("^Point 1 on Scan 3$"))
        studio.press("Escape")

    def test_scan_clean_align_and_fuse(self):
        use_small_simulator(self.folder)
        studio = self.start("--device", "cpu")
        for _ in range(3):
            studio.press("F5")
        studio.press("t")
        self.pick_a_point_on_each(studio)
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
