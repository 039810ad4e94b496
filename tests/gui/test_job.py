"""The whole job of docs/studio.md, on a simulated scanner with small frames."""

import re
import struct
import unittest

import numpy as np
from driver import WindowTest

SIMULATED = """format: 1
cameras: [simulator:1, simulator:2]
patterns: 40/36/33:4
simulator: {scene: ballbar, width: 280, height: 224}
"""
CASTING_MM3 = 428_000


def read_stl(path):
    """Each triangle's three corners."""
    data = path.read_bytes()
    (count,) = struct.unpack_from("<I", data, 80)
    return np.frombuffer(data, [("vectors", "<f4", (4, 3)), ("", "<u2")], count, 84)["vectors"][:, 1:]


def volume_of(triangles):
    return np.linalg.det(triangles.astype(float)).sum() / 6


class WholeJob(WindowTest):
    size = (1280, 900)

    def calibrate(self, studio):
        """Studio never rests while the live view runs."""
        studio.click("Calibrate…", settles=False)
        studio.click("3D", settles=False)
        for name, value in (("Columns", "5"), ("Rows", "4"), ("Pitch, mm", "22")):
            studio.fill(name, value)
        studio.press("F5", settles=False)
        studio.read("^1 pose$")
        studio.click("Hands-free", settles=False)
        self.assertLess(float(studio.read(r"RMS error ([\d.]+) px")[1]), 0.1)
        studio.click("Save and use…", settles=False)
        studio.choose_file("Save the calibration", "rig", settles=False)
        studio.read("^rig.yaml$")

    def verify(self, studio):
        studio.press("F5")
        studio.click("Verify Scan 1…")
        studio.fill("Length", "150")
        studio.fill("Max spacing", "0.5")
        studio.click("Run on Scan 1")
        studio.read("^PASS")
        studio.browse("Write the report…", "Name the output", "verified")
        self.assertIn("Scan 1 (simulated)", (self.folder / "verified.html").read_text(encoding="utf-8"))

    def scan_all_round(self, studio):
        studio.click("Scanner", "Turntable…", "Simulated")
        studio.fill("Stops", "4")
        studio.click("Calibrate the axis", "Scan all round", "Turn the part over, and scan")
        self.assertLess(float(studio.read(r"^8 views overlap in \d+ pairs, to ([\d.]+) mm")[1]), 0.3)
        studio.press("t")
        studio.read("^The turntable is left out of View 8 already")
        studio.click("Scanner", "Fuse 8 views")
        # The ball bar was hidden, so the mesh is all that is left to work on.
        studio.read("^Simplify Mesh 1$")

    def measure(self, studio):
        studio.click("Measure it", "Find all", "Plane 1", "Square to Plane 1")
        studio.read(r"^0\.000, 0\.000, 0\.000$")
        studio.browse("Report…", "Write the report", "part")
        page = (self.folder / "part.html").read_text(encoding="utf-8")
        self.assertRegex(page, r"(?s)Simulated: .*Mesh 1.*<td>Plane 1</td>")
        return float(re.search(r"Volume</td><td>([\d.]+)", page)[1])

    def test_calibrate_verify_scan_fuse_measure_export_and_reopen(self):
        (self.folder / "scanner.yaml").write_text(SIMULATED, encoding="utf-8")
        studio = self.start("--device", "cpu")
        studio.click("Scanner")
        studio.browse("Open set-up…", "Open a scanner set-up", "scanner.yaml")
        self.calibrate(studio)
        self.verify(studio)
        self.scan_all_round(studio)
        volume = self.measure(studio)
        self.assertAlmostEqual(volume / CASTING_MM3, 1, delta=0.02)

        studio.use_file("ctrl+e", "Export Mesh 1", "part.stl", "^Exported")
        triangles = read_stl(self.folder / "part.stl")
        self.assertAlmostEqual(volume_of(triangles) / volume, 1, places=3)
        self.assertGreater((np.abs(triangles[..., 2]) < 0.3).mean(), 0.05, "a face lies at z = 0")
        studio.use_file("ctrl+s", "Save the project", "job", "^Saved")
        studio.kill()

        studio = self.start("--device", "cpu", "job.nonius")
        studio.click("Measure")
        self.assertAlmostEqual(float(studio.read(r"^([\d.]+) mm³$")[1]), volume, delta=1)
        studio.read("^Plane 1$")
        # The limits are remembered, so this runs at once.
        studio.click("Scanner", "Scan 1", "Verify Scan 1…")
        studio.read("^PASS")


if __name__ == "__main__":
    unittest.main()
