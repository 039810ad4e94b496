"""Forms, settings, files, and what happens when things go wrong."""

import csv
import os
import subprocess
import time
import unittest
from pathlib import Path

from driver import PROGRAM, ROOT, WindowTest, read_ply
from dropping import drop_files

TRIANGLE = "0 0 500\n10 0 500\n0 10 500\n"


class Settings(WindowTest):
    def setUp(self):
        super().setUp()
        self.nonius("simulate", "--size", "320x256", "--device", "cpu", "-o", "capture")

    def test_a_setting_reprocesses_at_once_and_the_command_line_reads_its_profile(self):
        studio = self.start("--device", "cpu", "capture")
        points = studio.read_count("points")
        studio.xdotool("mousemove", *studio.place("Max slope"))
        studio.read("In degrees")
        studio.fill("Max slope", "100")
        studio.read("must be from 1 to 90")
        studio.fill("Max slope", "50")
        fewer = studio.read_count("points")
        self.assertLess(fewer, points)

        studio.click("Save…", settles=False)
        studio.choose_file("Save a settings profile", "steep")
        studio.read("steep.yaml")
        report = self.nonius(
            "reconstruct", "capture", "--settings", "steep.yaml", "--device", "cpu", "-o", "a.ply"
        )
        self.assertEqual(report["points"], fewer)

        studio.press("ctrl+z")
        self.assertEqual(studio.read_count("points"), points)
        studio.read("^82$")
        studio.click("Load…", settles=False)
        studio.choose_file("Load a settings profile", "steep.yaml")
        self.assertEqual(studio.read_count("points"), fewer)

    def test_a_recording_is_scanned_continuously_and_timed(self):
        studio = self.start("--device", "cpu")
        studio.click("Recording", settles=False)
        studio.choose_file("Choose a capture", "capture")
        studio.read("Recorded capture")
        studio.click("Continuous", settles=False)
        studio.wait_for("three scans", lambda: studio.shows(r"continuously: ([3-9]|\d\d+) taken"))
        studio.click("Stop")
        self.assertEqual(len(studio.items(r"^[\d,]+ points", "text")), 1)
        stages = {item["name"] for item in studio.items("", "stage")}
        self.assertIn("decode", stages)

        studio.click("Export timing report…", settles=False)
        studio.choose_file("Export the timing report", "timing")
        studio.read("timing.csv")
        with (self.folder / "timing.csv").open(newline="") as file:
            self.assertLessEqual(stages, {cell for row in csv.reader(file) for cell in row})


class Work(WindowTest):
    def setUp(self):
        super().setUp()
        (self.folder / "three.xyz").write_text(TRIANGLE)

    def test_work_in_hand_is_cancelled_and_the_window_answers_meanwhile(self):
        studio = self.start("--device", "cpu", "three.xyz")
        studio.click("5 MP", settles=False)
        for _ in range(20):
            studio.press("F5", settles=False)
        studio.click("Display", settles=False)
        studio.read("Point size")
        studio.click("Cancel")
        self.assertLess(len(studio.items(r"^Scan \d+$", "text")), 20)
        self.assertEqual(studio.read_count("points"), 3)

    def test_every_operation_has_a_form(self):
        studio = self.start("--device", "cpu", "three.xyz")
        missing = {path.stem.capitalize().replace("_", " ") for path in (ROOT / "app/operations").glob("*.c")}
        # The window's other tabs do their work.
        missing -= {"Align", "Compare", "Fuse", "Measure", "Render"}
        missing -= {"Calibrate imu", "Handheld", "Import kalibr", "Record imu"}
        missing -= {"Scan", "Tune", "Turntable", "Turntable axis"}
        studio.click("Tools", "Transform")
        studio.fill("Translate", "1, 2, 3")
        studio.click("Run on three.xyz")
        studio.use_file("ctrl+e", "Export three", "moved.ply", "moved.ply")
        self.assertEqual(read_ply(self.folder / "moved.ply")["z"].tolist(), [503] * 3)

        studio.click("All tools", "Cluster", "Run on three.xyz")
        studio.read("Tolerance needs a value")
        studio.click("All tools")
        for _ in range(len(missing)):
            missing -= {item["name"] for item in studio.items("", "control")}
            if missing:
                studio.xdotool(
                    "mousemove", *studio.place("Tools", 0.5, 5), "click", "--repeat", 3, "--delay", 1, 5
                )
                studio.press("F12")
        self.assertEqual(missing, set())

    def test_it_asks_before_discarding_or_replacing(self):
        studio = self.start("--device", "cpu", "three.xyz")
        (self.folder / "old.ply").write_text("precious")
        studio.press("ctrl+e")
        studio.choose_file("Export three", "old.ply")
        studio.read("exists already")
        studio.click("Cancel")
        self.assertEqual((self.folder / "old.ply").read_text(), "precious")

        studio.press("ctrl+q")
        studio.read("Save your work first")
        studio.click("Cancel")
        studio.press("ctrl+n")
        studio.click("Save")
        studio.choose_file("Save the project", "kept")
        studio.read("Press Scan")
        studio.click("File", "kept.nonius")
        self.assertEqual(studio.read_count("points"), 3)

        studio.click("Remove chosen scans")
        studio.press("ctrl+q")
        studio.xdotool("mousemove", *studio.place("Don't save"), "click", 1)
        self.assertEqual(studio.wait_for_exit(), 0)
        self.assertEqual(self.start("--device", "cpu", "kept.nonius").read_count("points"), 3)

    def test_a_broken_file_and_a_kill_cost_no_work(self):
        (self.folder / "broken.ply").write_text("ply\nformat nonsense\n")
        studio = self.start("--device", "cpu", "three.xyz")
        studio.press("ctrl+o")
        studio.click("broken.ply", "Open")
        studio.read(r"broken\.ply: .*")
        studio.click("Dismiss")
        self.assertEqual(studio.read_count("points"), 3)
        studio.kill()
        self.assertEqual(self.start("--device", "cpu").read_count("points"), 3)

    def test_dropped_files_are_opened(self):
        (self.folder / "größe 2.xyz").write_text(TRIANGLE * 2)
        studio = self.start("--device", "cpu")
        drop_files(studio, self.folder / "three.xyz", self.folder / "größe 2.xyz")
        for text in ["^three.xyz$", "^3 points", "^größe 2.xyz$", "^6 points"]:
            studio.read(text)
        studio.settle()
        studio.click("Hide the other scans", "No scan")
        studio.use_file("ctrl+e", "Export größe", "visible", "visible.ply")
        self.assertEqual(len(read_ply(self.folder / "visible.ply")), 6)

    def test_at_rest_its_window_sleeps(self):
        studio = self.start("--device", "cpu", "three.xyz")
        studio.click("Smooth")  # A text cursor must not keep it awake.
        status = Path(f"/proc/{studio.process.pid}/schedstat")

        def is_asleep():
            before = status.read_text()
            time.sleep(0.7)
            return status.read_text() == before

        studio.wait_for("the window's thread to be left alone", is_asleep)

    @unittest.skipUnless("NONIUS_FAKE_DRIVER" in os.environ, "this build has no kernels")
    def test_a_lost_or_full_gpu_gives_way_to_the_cpu(self):
        driver = os.environ["NONIUS_FAKE_DRIVER"]
        for trouble in ["fault=1", "memory=1000000"]:
            studio = self.start("three.xyz", NONIUS_CUDA_DRIVER=driver, NONIUS_FAKE_GPU=trouble)
            studio.read("goes on with the CPU")
            studio.click("Dismiss")
            studio.read(r"CPU, \d+ threads")
            studio.xdotool("mousemove", *studio.place("3D view"), "click", "--repeat", 4, "--delay", 1, 5)
            studio.wait_for_picture("the points", lambda picture: picture.max() > 120)
            studio.use_file("ctrl+e", "Export three", f"{trouble}.ply", f"{trouble}.ply")
            self.assertEqual(read_ply(self.folder / f"{trouble}.ply")["x"].tolist(), [0, 10, 0])
            studio.press("ctrl+q")
            studio.xdotool("mousemove", *studio.place("Don't save"), "click", 1)
            self.assertEqual(studio.wait_for_exit(), 0)


class Start(WindowTest):
    def run_studio(self, *arguments, **variables):
        environment = os.environ | {"DISPLAY": self.screen.name, "NONIUS_HOME": str(self.folder)} | variables
        result = subprocess.run(
            [PROGRAM, *arguments], env=environment, capture_output=True, text=True, timeout=100
        )
        return result.returncode, result.stdout + result.stderr

    def test_what_stops_it_is_told_in_words(self):
        for arguments, variables, status, words in [
            (["--help"], {"DISPLAY": ""}, 0, "Usage: nonius-studio"),
            (["--colour"], {}, 2, "no option --colour"),
            (["--device", "abacus"], {}, 2, "device is one of"),
            (["--device=cuda"], {"NONIUS_CUDA_DRIVER": "absent"}, 1, "no NVIDIA driver|no CUDA kernels"),
            ([], {"DISPLAY": ""}, 1, "no display"),
            ([], {"MESA_GL_VERSION_OVERRIDE": "2.1"}, 1, "needs OpenGL 3.3"),
        ]:
            with self.subTest(words):
                result, text = self.run_studio(*arguments, **variables)
                self.assertEqual(result, status)
                self.assertRegex(text, words)


if __name__ == "__main__":
    unittest.main()
