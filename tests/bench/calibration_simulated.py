"""Calibrates simulated rigs from their images, and prints the errors in reported sigmas."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np

NAMES = "fx fy cx cy k1 k2 p1 p2".split()
KEYS = {"stereo": "M1 D1 M2 D2 T", "mono": "cam_K cam_kc proj_K proj_kc T"}
CASES = (("stereo", "chess:9x6:15"), ("stereo", "circles:8x6:17"), ("mono", "chess:9x6:15"))


def nonius(program, *arguments):
    command = [program, *map(str, arguments), "--device", "cpu", "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def calibrate(program, folder, rig, board, *options):
    boards = folder / "boards"
    nonius(program, "simulate", "--rig", rig, "--board", board, *options, "-o", boards)
    views = sorted(boards.glob("pose*")) or ["--images", boards / "left", "--images", boards / "right"]
    return nonius(program, "calibrate", "--board", board, *views, "-o", folder / "rig.yaml")


def scores(result, truth, rig):
    storage = cv2.FileStorage(str(truth), cv2.FILE_STORAGE_READ)
    *lenses, translation = (storage.getNode(key).mat() for key in KEYS[rig].split())
    for lens, matrix, distortion in zip(result["lenses"], lenses[::2], lenses[1::2], strict=True):
        values = [matrix[0, 0], matrix[1, 1], matrix[0, 2], matrix[1, 2], *distortion.ravel()[:4]]
        yield from (
            (lens[name] - true) / lens["sigma"][name] for name, true in zip(NAMES, values, strict=True)
        )
    yield from (result["translation_mm"] - translation.ravel()) / result["translation_sigma_mm"]


def scatter(program, folder, seeds):
    for rig, board in CASES:
        table, errors = [], []
        for seed in range(1, seeds + 1):
            # Most of a corner's error depends on where it falls on the pixel grid, and not on the noise.
            # So each trial has another grid too; with one grid, all would share that part of their error.
            step = (seed - 1) % 40
            size = f"{320 + 5 * step}x{256 + 4 * step}"
            result = calibrate(program, folder, rig, board, "--size", size, "--poses", 8, "--seed", seed)
            table.append(list(scores(result, folder / "boards/rig.yaml", rig)))
            errors.append(result["rms_px"])
        sizes = np.abs(table)
        print(
            f"{rig} {board}: {np.mean(errors):.3f} px; errors of {np.sqrt(np.mean(sizes**2)):.2f} sigma RMS, "
            f"{np.mean(sizes < 2):.1%} within 2 and {np.mean(sizes < 3):.1%} within 3",
            flush=True,
        )


def fit_centre(points):
    return np.linalg.lstsq(np.column_stack([2 * points, np.ones(len(points))]), (points**2).sum(1), None)[0][
        :3
    ]


def ball_bar(program, folder, size):
    """Scans the 150 mm bar through the calibration. The truth only tells which points are on which sphere."""
    calibrate(program, folder, "stereo", "chess:11x8:12", "--size", size)
    bar, cloud = folder / "bar", folder / "bar.ply"
    nonius(program, "simulate", "--scene", "ballbar", "--size", size, "-o", bar)
    nonius(program, "reconstruct", bar, "--calibration", folder / "rig.yaml", "-o", cloud)
    nonius(program, "convert", cloud, "-o", folder / "bar.xyz")
    points = np.loadtxt(folder / "bar.xyz", usecols=(0, 1, 2))
    ends = [np.array(sphere["center"]) for sphere in json.loads((bar / "truth.json").read_text())["spheres"]]
    centres = []
    for end, other in (ends, ends[::-1]):
        offsets = points - end
        is_on_ball = (np.abs(np.linalg.norm(offsets, axis=1) - 20) < 0.3) & (
            offsets @ (other - end) < 17 * 150
        )
        centres.append(fit_centre(offsets[is_on_ball]) + end)
    print(f"ball bar at {size}: {np.linalg.norm(centres[0] - centres[1]):.4f} mm for 150")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nonius")
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--bar-size", default="2448x2048")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scatter(options.nonius, Path(folder), options.seeds)
        ball_bar(options.nonius, Path(folder), options.bar_size)


if __name__ == "__main__":
    main()
