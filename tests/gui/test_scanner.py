"""From an empty set-up, through the calibration wizard, to a verified scan, on simulated hardware."""

import os
import unittest
from pathlib import Path

from driver import ROOT, WindowTest, native

MISSING = """format: 1
cameras:
  - name: folder:no-such-folder
"""
SIMULATED = """format: 1
cameras:
  - name: simulator:1
simulator:
  width: 480
  height: 384
"""
GENTL = """format: 1
cameras: gentl:F0042
projector: {type: stored, width: 912, height: 1140}
trigger: software
"""
POSES = 7


class ScannerSession(WindowTest):
    size = (1280, 1000)

    def open_setup(self, studio, text):
        path = self.folder / "given.yaml"
        path.write_text(text, encoding="utf-8")
        studio.browse("Open set-up…", "Open a scanner set-up", path)

    def calibrate(self, studio):
        """Studio never rests while the live view runs, so each step waits for its own outcome."""
        studio.click("Calibrate…", settles=False)
        studio.read("Board found")
        studio.click("3D", settles=False)
        studio.settle()
        studio.browse("Save to print…", "Save the board", self.folder / "board")
        self.assertTrue((self.folder / "board.pdf").read_bytes().startswith(b"%PDF"))
        for pose in range(1, POSES + 1):
            studio.click("Capture pose", settles=False)
            studio.read(f"^{pose} poses?$")
        studio.wait_for("coverage", lambda: studio.shows(r"^[1-9]\d% covered"))
        studio.click("3D", settles=False)
        studio.settle()
        studio.click("Discard", "Keep calibrating", "Solve", "Pose 2", "Drop pose 2")
        studio.read(f"^{POSES - 1} poses$")
        self.assertFalse(studio.items("^Pose 2$", "control"))
        self.assertLess(float(studio.read(r"RMS error ([\d.]+) px")[1]), 0.1)
        studio.browse("Save and use…", "Save the calibration", self.folder / "rig.yaml")
        studio.read("^rig.yaml$")

    def verify(self, studio):
        studio.click("Verify Scan 1…")
        studio.click("Run on Scan 1")
        studio.read("^Measured, but not judged")
        studio.browse("Browse for Output", "Name the output", self.folder / "report")
        studio.fill("Length", "150")
        studio.fill("Max spacing", "0.2")
        studio.click("Run on Scan 1")
        studio.read("Wrote .*report.html")
        self.assertTrue(studio.shows("(?i)pass"))
        page = (self.folder / "report.html").read_text(encoding="utf-8")
        self.assertIn("Scan 1 (simulated)", page)
        self.assertNotIn(".pcd", page)

    def test_set_up_calibrate_scan_verify_and_start_again(self):
        studio = self.start("--device", "cpu")
        studio.click("Scanner")
        studio.read("Scanner not connected")

        self.open_setup(studio, MISSING)
        studio.read("^Not connected: ")
        studio.press("F5")
        studio.read("^Cannot scan: ")
        self.assertFalse(studio.shows("points|Simulated"))

        self.open_setup(studio, SIMULATED)
        studio.click("Camera 2", "Simulated camera 2")
        studio.read("Simulated scanner")
        studio.click("Room light", "Mains, 60 Hz")
        studio.fill("Exposure, ms", "200")
        studio.click("Live", settles=False)
        self.assertGreater(float(studio.read(r"([\d.]+)% over-exposed")[1]), 20)
        studio.click("Single", settles=False)
        studio.read("of the lit view is well exposed")
        studio.read(r" 0\.\d% over-exposed")

        self.calibrate(studio)
        studio.click("Scene", "Ballbar")
        studio.press("F5")
        self.assertGreater(studio.read_count("points, simulated"), 2000)
        self.verify(studio)

        studio.kill()
        studio = self.start("--device", "cpu")
        studio.read("^rig.yaml$")
        studio.click("Scene", "Part")
        studio.press("F5")
        self.assertLess(abs(float(studio.read(r"(-?[\d.]+) px in Scan 2")[1])), 0.5)

        studio.click("Gain, region and format of camera 2")
        studio.fill("Region", "8, 8, 400, 300")
        studio.read("rig.yaml is no longer used")

        studio.click("Tools")
        studio.xdotool("mousemove", *studio.place("Cluster"), "click", "--repeat", 15, "--delay", 10, 5)
        studio.wait_for("the list's end", lambda: studio.items("^Devices$", "control"))
        offered = [item["name"] for item in studio.items("^(Info|Render|Tune|Verify)$", "control")]
        self.assertEqual(offered, ["Info", "Verify"])

    def test_a_gentl_camera_is_set_up_watched_and_saved(self):
        """The only producer on the path has no network, so nothing is broadcast."""
        studio = self.start(
            "--device",
            "cpu",
            GENICAM_GENTL64_PATH=native(Path(os.environ["NONIUS_FAKE_PRODUCER"]).parent),
            FAKE_CAMERA_URL="file:" + native(ROOT / "tests/scanner/camera/camera.xml"),
        )
        studio.click("Scanner")
        self.open_setup(studio, GENTL)
        studio.click("Gain, region and format of camera 1")
        studio.fill("Region", "4, 2, 32")
        studio.read("^Region takes left, top")
        studio.fill("Pixel format", "Mono16")
        studio.read("^Not connected: .*Mono16")
        studio.fill("Pixel format", "Mono12p")
        studio.read("^The scanner is connected")
        studio.fill("Region", "4,2,48,40")
        studio.fill("Gain, dB", "6")
        self.assertFalse(studio.shows("^Not connected"))

        studio.browse("Save set-up…", "Save the scanner set-up", self.folder / "saved")
        saved = (self.folder / "saved.yaml").read_text(encoding="utf-8")
        for setting in ("gain_db: 6", "{x: 4, y: 2, width: 48, height: 40}", "Mono12p"):
            self.assertIn(setting, saved)
        studio.click("Live", settles=False)
        studio.read("% over-exposed")


if __name__ == "__main__":
    unittest.main()
