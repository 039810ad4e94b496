"""Every command that saves keeps the older result through a full disk and a kill, and leaves no debris."""

import os
import resource
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

INPUTS = [
    "simulate --size 96x80 --scene spheres -o capture",
    "reconstruct capture -o part.ply",
    "mesh part.ply --voxel 6 -o mesh.ply",
    "map part.ply --resolution 20 -o map.bt",
    "simulate --board chess:5x4:26 --poses 4 --size 200x160 -o boards",
    "simulate --scene plane --size 96x80 -o flat",
    "simulate --motion handheld --seconds 1.5 --rate 10 --size 188x120 -o recording",
]

SAVES = [
    *(f"convert part.ply -o out/part.{extension}" for extension in ("ply", "pcd", "xyz")),
    *(f"convert mesh.ply -o out/mesh.{extension}" for extension in ("stl", "obj")),
    "reconstruct capture --image depth -o out/depth.tif",
    "simulate --size 48x40 --scene plane -o out/capture",
    "scan setup.yaml --save-capture out/capture",
    "patterns --projector 640x48 --format bmp -o out/patterns",
    "board -o out/board.pdf",
    "calibrate --board chess:5x4:26 --images boards/left --images boards/right -o out/rig.yaml",
    "tune setup.yaml --measure nothing --save out/setup.yaml",
    "verify flat --artefact flat -o out/report.html",
    "map part.ply --resolution 20 -o out/map.bt",
    "align part.ply part.ply --save-poses out/poses.yaml",
    "measure mesh.ply --section x=0 -o out/section.svg",
    "simulate --motion still --seconds 0.2 --size 96x64 -o out/recording",
    "track recording -o out/path.tum",
]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def is_hidden(path):
    return any(part.endswith(".part") for part in path.parts)


class Saves(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def nonius(self, command, most_bytes=None, is_killed=False):
        """A write past `most_bytes` fails, or ends the process on the spot."""

        def limit():
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL if is_killed else signal.SIG_IGN)

        words = [os.environ["NONIUS"], *command.split(), "--device", "cpu"]
        run = subprocess.run(words, cwd=self.folder, capture_output=True, preexec_fn=most_bytes and limit)
        if not most_bytes:
            self.assertEqual(run.returncode, 0, run.stderr)
        return run

    def check_save(self, command):
        shutil.rmtree(self.out, ignore_errors=True)
        self.out.mkdir()
        self.nonius(command)
        older = contents(self.out)
        largest = max(len(data) for data in older.values() if data)

        for most_bytes in 1, largest - 8:
            run = self.nonius(command, most_bytes)
            self.assertEqual(run.returncode, 1, run.stderr)
            self.assertRegex(run.stderr.decode(), r"out/\w+.*File too large")
            self.assertNotIn(b".part", run.stderr)
            self.assertEqual(contents(self.out), older)

        self.assertEqual(self.nonius(command, largest // 2, is_killed=True).returncode, -signal.SIGXFSZ)
        self.assertEqual(
            {path: data for path, data in contents(self.out).items() if not is_hidden(path)}, older
        )
        self.nonius(command)
        self.assertEqual(contents(self.out).keys(), older.keys())

    def test_every_kind_of_save(self):
        setup = "cameras: [simulator:1, simulator:2]\nsimulator: {scene: plane, width: 48, height: 40}\n"
        (self.folder / "setup.yaml").write_text(setup)
        for command in INPUTS:
            self.nonius(command)
        for command in SAVES:
            with self.subTest(command):
                self.check_save(command)

    def test_a_killed_handheld_recording_stays(self):
        self.out.mkdir()
        run = self.nonius("handheld --simulate --size 96x80 --record out/pass", 1000, is_killed=True)
        self.assertEqual(run.returncode, -signal.SIGXFSZ)
        self.nonius("board -o out/board.pdf")
        self.assertEqual(len(list(self.out.glob(".nonius-*.kept.part/handheld.log"))), 1)

    def test_the_work_of_a_running_process_or_another_computer_stays(self):
        self.out.mkdir()
        self.nonius("board -o out/board.pdf", 100, is_killed=True)
        [debris] = self.out.iterdir()
        prefix, realm, process, rest = debris.name.split("-", 3)
        running = self.out / "-".join([prefix, realm, str(os.getpid()), rest])
        foreign = self.out / "-".join([prefix, f"{int(realm, 16) ^ 1:08x}", process, rest])
        running.touch()
        foreign.touch()
        self.nonius("board -o out/other.pdf")
        self.assertEqual(set(self.out.iterdir()), {running, foreign, self.out / "other.pdf"})


if __name__ == "__main__":
    unittest.main()
