"""Times vio.klt beside OpenCV's pyramidal KLT on one core, and compares both with the simulator's truth.

    python3 tests/bench/klt_opencv.py build/nonius [--device cuda]

Both follow the same 200 corners through the same frames. OpenCV is timed one way, pyramids included, and for
its accuracy is also checked backwards, as ours is.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

WINDOWS = (15, 21)
AGES = (1, 10, 40)


def bench(nonius, device, *words):
    command = [nonius, "bench", "--only", "vio.klt", "--device", device, "--json", *words]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
    report = json.loads(subprocess.run(command, env=one_thread, check=True, capture_output=True).stdout)
    stages = report["details"]["vio.klt"]["stages_ms"]
    print(f"Nonius, both ways, {report['hardware']}: {report['results']['vio.klt']:.3f} ms {stages}")


def follow(earlier, later, points, window):
    found, status, _ = cv2.calcOpticalFlowPyrLK(earlier, later, points, None, winSize=(window, window))
    return found, status.ravel() > 0


def time_opencv(frames, points, window):
    seconds = []
    for _ in range(100):
        start = time.perf_counter()
        follow(frames[0], frames[1], points, window)
        seconds.append(time.perf_counter() - start)
    print(f"OpenCV {cv2.__version__}, one way, window {window}: {1e3 * np.median(seconds):.3f} ms")


def opencv_tracks(frames, points, window):
    tracks = [points]
    lives = np.ones(len(points), bool)
    for earlier, later in zip(frames, frames[1:], strict=False):
        found, forward = follow(earlier, later, points, window)
        back, backward = follow(later, earlier, found, window)
        lives &= forward & backward & (np.linalg.norm(back - points, axis=1) < 0.5)
        points = found
        tracks.append(np.where(lives[:, None], points, np.nan))
    return np.array(tracks)


def print_errors(name, tracks, truth, shared):
    for age in AGES:
        errors = np.linalg.norm(tracks[age] - truth[age], axis=1)
        median, tail = np.nanquantile(errors[shared[age]], [0.5, 0.95])
        kept = np.isfinite(errors).sum()
        print(
            f"{name}, after {age} frames: {kept} kept; of the shared, median {median:.3f} px, 95% {tail:.3f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nonius")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        bench(arguments.nonius, arguments.device, "--save-inputs", folder)
        rows = np.genfromtxt(Path(folder, "vio.klt.csv"), delimiter=",", skip_header=1, dtype=np.float32)
        rows = rows.reshape(int(rows[-1, 0]) + 1, -1, 6)
        frames = [cv2.imread(f"{folder}/vio.klt.{i}.pgm", cv2.IMREAD_GRAYSCALE) for i in range(len(rows))]
    if arguments.device != "cpu":
        bench(arguments.nonius, "cpu")
    points = np.ascontiguousarray(rows[0, :, 2:4])
    tracks = {"Nonius": rows[:, :, 2:4]}
    for window in WINDOWS:
        time_opencv(frames, points, window)
        tracks[f"OpenCV, window {window}"] = opencv_tracks(frames, points, window)
    shared = np.isfinite(sum(tracks.values())[:, :, 0])
    for name, found in tracks.items():
        print_errors(name, found, rows[:, :, 4:6], shared)


if __name__ == "__main__":
    main()
