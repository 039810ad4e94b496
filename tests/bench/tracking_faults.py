"""Tracks a real recording as it is, from other starts, and with each fault that recordings have.

Usage: tracking_faults.py NONIUS RECORDING [OPTION...]

RECORDING is in EuRoC's layout, has ground truth, and is 16 s long or more. Prints a Markdown table.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

FRAMES = "mav0/cam0/data.csv"
SAMPLES = "mav0/imu0/data.csv"


def rows(name, change):
    """A fault in a table. `change` takes and gives its rows, as lists of cells."""

    def spoil(folder):
        header, *lines = (folder / name).read_text(encoding="utf-8").splitlines()
        changed = change([line.split(",") for line in lines])
        (folder / name).write_text("\n".join([header, *map(",".join, changed)]) + "\n", encoding="utf-8")

    return spoil


def images(numbers, change):
    def spoil(folder):
        paths = sorted((folder / "mav0/cam0/data").iterdir())
        for number in numbers:
            cv2.imwrite(
                str(paths[number]), change(cv2.imread(str(paths[number]), cv2.IMREAD_GRAYSCALE), number)
            )

    return spoil


def with_fringes(image, number):
    fringes = 0.55 + 0.45 * np.cos(np.arange(image.shape[1]) * 0.4 + number)
    return (image * fringes).astype(np.uint8)


def as_spreadsheet(folder):
    for name in (FRAMES, SAMPLES):
        rows(name, lambda table: [[f"{int(row[0]):.14E}".replace("+", "+0"), *row[1:]] for row in table])(
            folder
        )
        (folder / name).write_bytes(b"\xef\xbb\xbf" + (folder / name).read_bytes().replace(b"\n", b"\r\n"))


def repeat_picture(folder):
    paths = sorted((folder / "mav0/cam0/data").iterdir())
    shutil.copyfile(paths[149], paths[150])


def in_degrees(table):
    return [[row[0], *(str(np.degrees(float(cell))) for cell in row[1:4]), *row[4:]] for row in table]


CASES = [
    ("As it is", None, []),
    ("From 3 s", None, ["--start", "3"]),
    ("From 7 s", None, ["--start", "7"]),
    ("At 10 Hz", None, ["--every", "2"]),
    ("Two samples swapped, one repeated", rows(SAMPLES, lambda t: [*t[:900], t[901], t[900], *t[901:]]), []),
    ("A gap of 150 ms in the IMU", rows(SAMPLES, lambda t: t[:1500] + t[1529:]), []),
    ("The IMU ends 2 s early", rows(SAMPLES, lambda t: t[:-420]), []),
    ("Saved by a spreadsheet", as_spreadsheet, []),
    (
        "Frames stamped 30 ms late",
        rows(FRAMES, lambda t: [[str(int(r[0]) + 30_000_000), r[1]] for r in t]),
        [],
    ),
    ("Ten black frames", images(range(150, 160), lambda image, _: 0 * image), []),
    ("Three seconds of black frames", images(range(130, 190), lambda image, _: 0 * image), []),
    ("Five frames dropped", rows(FRAMES, lambda t: t[:150] + t[155:]), []),
    ("One picture repeated", repeat_picture, []),
    ("Fringes in 4 frames of 20", images([n for n in range(40, 320) if n % 20 < 4], with_fringes), []),
    ("The gyro in degrees a second", rows(SAMPLES, in_degrees), []),
]


def main():
    nonius, recording, *options = sys.argv[1:]
    print("| Case | Poses | ATE, mm | Scale | Offset, ms | It says |\n|---|---|---|---|---|---|")
    for name, spoil, own_options in CASES:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "recording"
            for source in Path(recording).rglob("*.*"):
                target = folder / source.relative_to(recording)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, target)
            if spoil:
                spoil(folder)
            command = [Path(nonius).resolve(), "track", "recording", "-o", "path.tum", "--json"]
            run = subprocess.run(
                [*command, *own_options, *options], cwd=scratch, capture_output=True, text=True, check=False
            )
        if run.returncode != 0:
            print(f"| {name} | | | | | {run.stderr.strip()} |", flush=True)
            continue
        report = json.loads(run.stdout)
        print(
            f"| {name} | {report['poses']} of {report['frames']} | {1e3 * report['ate_m']:.1f} "
            f"| {report['scale']:.3f} | {report['time_offset_ms']:.1f} | {'; '.join(report['warnings'])} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
