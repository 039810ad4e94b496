"""Aligns the views of turntable_views.py, shuffled and with no poses, and compares with the truth.

align_accuracy.py NONIUS FOLDER [SEED]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def apply(matrix, points):
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def points_of(nonius, path):
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "points.xyz"
        subprocess.run([nonius, "convert", path, "-o", text], check=True, capture_output=True)
        points = np.loadtxt(text, usecols=(0, 1, 2))
    return points[np.isfinite(points).all(axis=1)]


def true_poses(folder):
    lines = (folder / "true_poses.yaml").read_text().splitlines()
    values = [json.loads(line.split(":", 1)[1]) for line in lines[2:]]
    return {name: np.reshape(matrix, (4, 4)) for name, matrix in zip(values[::2], values[1::2], strict=True)}


def main(nonius, folder, seed="0"):
    folder = Path(folder)
    truth = true_poses(folder)
    names = np.random.default_rng(int(seed)).permutation(sorted(truth))
    command = [nonius, "align", *(folder / name for name in names), "--json"]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    part = points_of(nonius, folder / "casting.ply")
    errors = []
    for name, matrix in zip(names, report["transforms"], strict=True):
        moved = apply(truth[names[0]] @ np.reshape(matrix, (4, 4)) @ np.linalg.inv(truth[name]), part)
        errors.append(np.mean(np.sum((moved - part) ** 2, axis=1)))
    grades = [pair["grade"] for pair in report["pairs"]]
    print(f"over the part: {np.mean(errors) ** 0.5:.4f} mm RMS, worst view {max(errors) ** 0.5:.4f} mm")
    print(
        {grade: grades.count(grade) for grade in sorted(set(grades))}, report["warnings"], report["timing_ms"]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
