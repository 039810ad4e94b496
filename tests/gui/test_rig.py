"""Giving a scanner its IMU and its rig, from Kalibr's files."""

import unittest
from pathlib import Path

from driver import WindowTest

CHAIN = Path(__file__).resolve().parents[1] / "fuzz/seeds/kalibr.yaml"
SIMULATED = """format: 1
cameras: [simulator:1, simulator:2]
patterns: 40/36/33:4
simulator: {scene: plane, width: 200, height: 160}
"""
NOISE = """accelerometer_noise_density: 0.002
accelerometer_random_walk: 0.003
gyroscope_noise_density: 0.00017
gyroscope_random_walk: 2.0e-05
"""


class RigSession(WindowTest):
    size = (1280, 900)

    def test_kalibrs_rig_joins_the_setup_and_a_run_looks_for_the_imu(self):
        studio = self.start("--device", "cpu")
        (self.folder / "scanner.yaml").write_text(SIMULATED, encoding="utf-8")
        (self.folder / "imu.yaml").write_text(NOISE, encoding="utf-8")
        studio.click("Scanner")
        studio.browse("Open set-up…", "Open a scanner set-up", self.folder / "scanner.yaml")
        studio.click("Handheld", "Set up…")
        studio.fill("IMU's port", str(self.folder / "unplugged"))
        studio.click("From Kalibr")
        studio.browse("Choose the chain…", "Choose the chain", CHAIN)
        studio.browse("Choose the noise…", "Choose the noise", self.folder / "imu.yaml")
        studio.browse("Import…", "Name the handheld rig", self.folder / "carried")
        studio.read("^Time offset: -4.00 ms")

        studio.click("Source")
        studio.browse("Save set-up…", "Save the scanner set-up", self.folder / "saved")
        self.assertIn('rig: "carried.yaml"', (self.folder / "saved.yaml").read_text(encoding="utf-8"))
        studio.press("F5")
        studio.read("^Cannot start the run: .*unplugged")


if __name__ == "__main__":
    unittest.main()
