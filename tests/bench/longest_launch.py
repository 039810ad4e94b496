"""Finds each kernel's longest launch on large and awkward inputs that fit a 4 GB card.

longest_launch.py NONIUS [--scale 1] [--only WORD]...

Paced kernels get a slice of 1 ms, so theirs is the time of the slowest block. Use an otherwise idle GPU.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from bare_ply import write_ply

SECONDS_PER_CASE = 2  # A job of hours shows its launches at once.

CASES = [
    "align hills.ply turned.ply",
    "render ball.ply --size 3840x2160 --point-size 8 --zoom 4 -o ball.png",
    "normals ball.ply --radius 0.3 then mesh --voxel 0.25 --triangles 1000000 -o mesh.ply",
    "filter ball.ply --neighbors 64 then normals --radius 0.3 then regions then segment --model cylinder"
    " --threshold 1",
    "cluster ball.ply --tolerance 0.1 then downsample --voxel 1000 then info",
    "compare fog.ply mesh.ply --tolerance 1 --max-distance 1000",
    "features fog.ply --radius 22 --normal-radius 3 then info",
    "normals fog.ply --neighbors 10000 then info",
    "search ball.ply --queries middle.ply --neighbors 1",
    "cluster spot.ply --tolerance 0.5 then filter --neighbors 20 then normals --radius 1 then info",
    "map ball.ply --resolution 0.5 -o ball.bt",
    "simulate --size 5472x3648 --glare 2 --patterns 70/64/59:3 -o capture",
    "reconstruct capture --smooth 2 --organized then normals --window 31 then info",
    "normals hills.ply --radius 0.5 then mesh --voxel 0.3 --watertight then info",
    "measure mesh.ply --section z=1",
    "measure ball.ply",
    "normals ball.ply --radius 100 then info",
    "filter ball.ply --radius 100 --min-neighbors 10000000 then info",
    "search ball.ply --queries one.ply --radius 1000 --list",
    "normals fog.ply --radius 50 then cluster --tolerance 0.8 then cluster --tolerance 30",
    "compare middle.ply mesh.ply --tolerance 1 --max-distance 1000",
    "map far.ply --resolution 0.004 -o far.bt",
    "raycast far.bt --rays rays.csv",
]


def sphere(random, count):
    directions = random.standard_normal((count, 3), np.float32)
    return directions * (100 / np.linalg.norm(directions, axis=1, keepdims=True))


def hills(random, count):
    x, y = random.uniform(-100, 100, (2, count)).astype(np.float32)
    return np.column_stack([x, y, 300 + 12 * np.sin(x * x / 900 + y / 30) + 9 * np.cos(y * y / 700 - x / 20)])


def write_inputs(folder, scale):
    million = int(1e6 * scale)
    makers = {
        "ball": lambda random: sphere(random, 20 * million),
        "one": lambda random: np.zeros((1, 3)),
        "middle": lambda random: np.vstack([np.zeros((1, 3)), random.normal(0, 1, (9, 3))]),
        "fog": lambda random: random.uniform(-50, 50, (2 * million, 3)),
        "spot": lambda random: np.vstack([random.normal(0, 1e-3, (5 * million, 3)), sphere(random, million)]),
        "far": lambda random: np.tile(sphere(random, 100), (million // 2000 + 1, 1)) * 1.3,
        "hills": lambda random: hills(random, 5 * million),
        "turned": lambda random: hills(random, 5 * million)[:, [1, 0, 2]] * [-1, 1, 1],
    }

    def write(name):
        write_ply(folder / f"{name}.ply", makers[name](np.random.default_rng(len(name))))

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, makers))
    rays = "".join(f"0,0,0,{x},{y},{z},1,-1\n" for x, y, z in sphere(np.random.default_rng(1), 1000))
    (folder / "rays.csv").write_text(
        "ox,oy,oz,dx,dy,dz,ignore_unknown,max_range\n" + rays * (million // 5000)
    )


def read_log(log):
    """Each kernel's longest launch, in ms; infinite if its first never ended."""
    text = log.read_text() if log.exists() else ""
    longest = dict.fromkeys(re.findall(r"(\w+)_entry starts", text), float("inf"))
    for name, microseconds in re.findall(r"(\w+)_entry (\d+) us", text):
        longest[name] = int(microseconds) / 1000
    return longest


def run_case(arguments, folder, case):
    log = folder / "launches.log"
    log.unlink(missing_ok=True)
    settings = {"NONIUS_LAUNCH_LOG": str(log), "NONIUS_GPU_SLICE_MS": "1", "NONIUS_GPU_MEMORY_MB": "3800"}
    settings["NONIUS_GPU_PATIENCE_MS"] = "500"  # As on a card that has a watchdog.
    start = time.monotonic()
    try:
        run = subprocess.run(
            [arguments.nonius.resolve(), *case.split(), "--device", arguments.device],
            cwd=folder,
            env=os.environ | settings,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            timeout=SECONDS_PER_CASE * (3 if " -o " in case else 1),
        )
        outcome = run.stderr.strip()[-200:] if run.returncode else "done"
    except subprocess.TimeoutExpired:
        outcome = "stopped"
    longest = sorted(read_log(log).items(), key=lambda item: -item[1])
    print(f"{case}\n    {outcome} after {time.monotonic() - start:.1f} s")
    print("    " + ", ".join(f"{name} {ms:.1f} ms" for name, ms in longest[:8]), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nonius", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="of the clouds' point counts")
    parser.add_argument("--only", action="append", help="run the cases that hold this word")
    parser.add_argument("--device", default="cuda")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder), arguments.scale)
        for case in CASES:
            if not arguments.only or any(word in case for word in arguments.only):
                run_case(arguments, Path(folder), case)


if __name__ == "__main__":
    main()
