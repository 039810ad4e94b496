"""An operator's whole job on the simulated casting, with still scans and by hand."""

import json
import struct
import unittest

import numpy as np
from driver import WindowTest

CASTING_MM3 = 428_000


def use_small_simulator(folder):
    source = {"scene": "casting", "rig": "mono", "size": "200x160"}
    (folder / "home").mkdir()
    preferences = {"format": 1, "patterns": "1/6/36:4", "source": source}
    (folder / "home/preferences.json").write_text(json.dumps(preferences), encoding="utf-8")


def stl_volume(path):
    data = path.read_bytes()
    facets = np.frombuffer(
        data, [("corners", "<f4", (4, 3)), ("", "<u2")], struct.unpack_from("<I", data, 80)[0], 84
    )
    return np.linalg.det(facets["corners"][:, 1:].astype(float)).sum() / 6


class WholeJob(WindowTest):
    def pick_a_point_on_each(self, studio):
        studio.click("Pick points…")
        studio.click_at(studio.place("3D view", 0.3, 0.5))
        studio.read("^Click place 1 on Scan 3$")
        studio.click_at(studio.place("3D view", 0.7, 0.5))
        self.assertTrue(studio.shows("^Point 1 on Scan 1$") and studio.shows("^Point 1 on Scan 3$"))
        studio.press("BackSpace")
        self.assertFalse(studio.shows("^Point 1 on Scan 3$"))
        studio.press("Escape")

    def test_scan_clean_align_fuse_measure_export_and_reopen(self):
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
        studio.use_file("ctrl+e", "Export Mesh 4", self.folder / "part.stl", "^Exported")
        self.assertAlmostEqual(stl_volume(self.folder / "part.stl") / volume, 1, places=3)

        studio.use_file("ctrl+s", "Save the project", self.folder / "job.nonius", "^Saved")
        studio.kill()
        studio = self.start("--device", "cpu", "job.nonius")
        studio.click("Measure")
        self.assertAlmostEqual(float(studio.read(r"^([\d.]+) mm³$")[1]), volume, delta=1)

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
