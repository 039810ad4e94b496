"""A round by hand that is cancelled, and an axis that outlasts a kill. test_job.py scans both sides."""

import unittest

from driver import WindowTest

SIMULATED = """format: 1
cameras: [simulator:1, simulator:2]
patterns: 40/36/33:4
simulator: {scene: plane, width: 200, height: 160}
"""


class TurntableSession(WindowTest):
    size = (1280, 900)

    def cancel_a_round_by_hand(self, studio):
        """Studio does not rest while it waits for the operator."""
        studio.click("By hand")
        studio.click("Scan all round", settles=False)
        studio.read("^Turn the table by 90 degrees, clockwise")
        studio.press("Return", settles=False)
        studio.read("stop 3 of 4")
        studio.read("^Turn the table by 90 degrees")
        studio.click("Cancel")
        self.assertTrue(studio.shows("^View 2$") and not studio.shows("^View 3$"))
        studio.press("ctrl+z")
        studio.press("ctrl+z")
        self.assertFalse(studio.shows("^View 1$"))

    def test_cancel_calibrate_and_start_again(self):
        studio = self.start("--device", "cpu")
        (self.folder / "scanner.yaml").write_text(SIMULATED, encoding="utf-8")
        studio.click("Scanner")
        studio.browse("Open set-up…", "Open a scanner set-up", self.folder / "scanner.yaml")
        studio.click("Turntable…")
        studio.fill("Stops", "4")
        self.cancel_a_round_by_hand(studio)

        studio.click("Simulated")
        studio.fill("Board", "chess:5x4:22")
        studio.click("Calibrate the axis")
        self.assertLess(float(studio.read(r"clockwise seen from above, fit to ([\d.]+) mm")[1]), 0.2)

        studio.kill()
        studio = self.start("--device", "cpu")
        studio.click("Turntable…")
        studio.read("^Calibrated$")


if __name__ == "__main__":
    unittest.main()
