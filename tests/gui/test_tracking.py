"""Playing a recording of a camera and an IMU."""

import unittest

from driver import WindowTest
from dropping import drop_files


class Tracking(WindowTest):
    def test_a_recording_is_played_and_its_path_exported(self):
        self.nonius("simulate", "--motion", "handheld", "--seconds", "1.5", "--size", "256x192", "-o", "walk")
        report = self.nonius("track", "walk", "--device", "cpu", "-o", "command.tum")
        studio = self.start("--device", "cpu", "walk")
        studio.read(r"^1.5 of 1.5 s")
        for text in [
            f"^{report['poses']} poses",
            r"^Frame 31, \d\d+ features",
            "mm from the truth",
            "^Last frame",
        ]:
            studio.read(text)
        self.assertIn("klt", [stage["name"] for stage in studio.items("", "stage")])
        _, last_frame, _, _, timeline = [item["name"] for item in studio.items(r"^[\d.]+ ms$", "text")]
        self.assertEqual(last_frame, timeline)
        self.assertGreater(studio.picture("Tracked frame").std(), 15)
        before = studio.picture("Path in 3D")
        studio.drag(studio.place("Path in 3D"), studio.place("Path in 3D", across=0.8))
        studio.wait_for_picture("an orbit", lambda now: (now != before).any(), "Path in 3D")

        studio.click("Trajectory", settles=False)
        studio.choose_file("Export the trajectory", "window")
        studio.read("Exported .*window.tum")
        self.assertEqual(
            (self.folder / "window.tum").read_bytes(), (self.folder / "command.tum").read_bytes()
        )

        table = self.folder / "walk/mav0/cam0/sensor.yaml"
        table.write_text(table.read_text(encoding="utf-8").replace("pinhole", "omni"), encoding="utf-8")
        studio.click("Close the recording")
        self.assertFalse(studio.shows("^Tracking$"))
        drop_files(studio, self.folder / "walk")
        studio.read('camera model "omni" is not supported')

        studio.click("Track")
        studio.click("Track a simulated walk", settles=False)
        studio.read("^Frame ")
        studio.press("space")
        studio.read("^Play$")
        studio.click("Restart", settles=False)
        studio.read("^Pause$")


if __name__ == "__main__":
    unittest.main()
