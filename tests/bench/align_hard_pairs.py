"""Aligns awkward pairs from random poses, and counts how each kind ends.

    align_hard_pairs.py NONIUS DATA/clouds [[FIRST_SEED+]TRIALS [KIND...]]

The real scans are cut, thinned and spoiled here. The machined parts are unions of boxes and cylinders.
Each pair is written as bare points, so no viewpoint, grid or normal helps.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from align_accuracy import apply, points_of
from bare_ply import write_ply
from scipy.spatial.transform import Rotation


def random_pose(random, size):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.random(random_state=random).as_matrix()
    pose[:3, 3] = random.normal(0, 3 * size, 3)
    return pose


def machined_part(random):
    """A block with steps and bosses, in mm: the middle, half size and round axis of each solid."""
    half = random.uniform((45, 25, 10), (65, 40, 20))
    solids = [(np.zeros(3), half, None)]
    for _ in range(9):
        axis = random.integers(3) if random.random() < 0.4 else None
        solids.append((random.uniform(-1, 1, 3) * half, random.uniform(5, 20, 3), axis))
    return solids


def distances_to(solid, eye, rays):
    middle, half, axis = solid
    start = eye - middle
    entries, exits = np.sort([(-half - start) / rays, (half - start) / rays], axis=0)
    if axis is not None:
        across = np.arange(3) != axis
        speed = np.sum(rays[:, across] ** 2, axis=1)
        closest = -(rays[:, across] @ start[across]) / speed
        inside = closest**2 - (start[across] @ start[across] - half[across].min() ** 2) / speed
        back = np.sign(inside) * np.abs(inside) ** 0.5
        entries[:, across], exits[:, across] = (closest - back)[:, None], (closest + back)[:, None]
    return np.where(entries.max(axis=1) < exits.min(axis=1), entries.max(axis=1), np.inf)


def scan(random, part, azimuth, down=None):
    """From 40 degrees up, with 0.05 mm of noise. With `down`, the part lies on a table that is that way."""
    up = np.array([0, 0, 1.0]) if down is None else -np.array(down, float)
    across = np.array([1.0, 0, 0])
    if down is not None:
        lowest = min(middle @ up - half @ np.abs(up) for middle, half, _ in part)
        part = [*part, ((lowest - 150) * up, np.full(3, 150), None)]
    eye = 350 * (np.cos(azimuth) * across + np.sin(azimuth) * np.cross(up, across)) + 290 * up
    right = np.cross(up, eye) / 350
    above = np.cross(eye, right) / np.linalg.norm(eye)
    x, y = np.mgrid[-120:120:0.6, -100:100:0.6].reshape(2, -1, 1) + 0.01
    rays = x * right + y * above - eye
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    depth = np.min([distances_to(solid, eye, rays) for solid in part], axis=0)
    seen = np.isfinite(depth)
    return eye + rays[seen] * (depth[seen] + random.normal(0, 0.05, seen.sum()))[:, None]


def cut(random, a, b, overlap):
    """So that about `overlap` of each lies in the other's part of space."""
    direction = random.normal(size=3)
    share = 0.5 * overlap / (2 - overlap)
    low, high = np.quantile(np.vstack([a, b]) @ direction, [0.5 - share, 0.5 + share])
    return a[a @ direction < high], b[b @ direction > low]


def with_outliers(random, points):
    return np.vstack([points, random.uniform(points.min(0), points.max(0), (len(points) // 5, 3))])


def machined_pair(random, step_degrees, downs=(None, None)):
    part, azimuth = machined_part(random), random.uniform(np.pi, 1.4 * np.pi)
    return scan(random, part, azimuth, downs[0]), scan(
        random, part, azimuth + np.radians(step_degrees), downs[1]
    )


def kinds(nonius, data):
    """Each gives two clouds in one frame. Those named "different" show different things."""

    def read(name):
        return points_of(nonius, data / name)

    published = json.loads((data / "bunny/answers.json").read_text())["registration"][
        "published_source_to_target"
    ]
    a, b = read("bunny/bun000.ply"), apply(np.array(published), read("bunny/bun045.ply"))
    desk, yard = read("tabletop/table_mug.pcd"), read("laser/scan.ply")
    flat, side = (0, 0, -1), (0, 1, 0)
    return {
        "bunny": lambda r: (a, b),
        "bunny-30%": lambda r: cut(r, a, b, 0.35),
        "bunny-sparse": lambda r: (a, b[r.random(len(b)) < 0.05]),
        "bunny-noisy": lambda r: [x + r.normal(0, 0.001, x.shape) for x in (a, b)],
        "bunny-outliers": lambda r: [with_outliers(r, x) for x in (a, b)],
        "bunny-patch": lambda r: (a, b[np.argsort(np.linalg.norm(b - r.choice(b), axis=1))[: len(b) // 6]]),
        "bunny-warped": lambda r: (a, b * r.uniform(0.99, 1.01, 3)),
        "desk": lambda r: np.array_split(r.permutation(desk), 2),
        "yard": lambda r: cut(r, *np.array_split(r.permutation(yard), 2), 0.7),
        "machined-45": lambda r: machined_pair(r, 45),
        "machined-90": lambda r: machined_pair(r, 90),
        "machined-table": lambda r: machined_pair(r, 45, (flat, flat)),
        "machined-tipped": lambda r: machined_pair(r, 20, (flat, side)),
        "different-mirror": lambda r: (a, b * (-1, 1, 1)),
        "different-noisy": lambda r: [x + r.normal(0, 0.001, x.shape) for x in (a, b * (-1, 1, 1))],
        "different-scale": lambda r: (a, b * 1.15),
        "different-halves": lambda r: cut(r, a, b, -0.05),
        "different-machined": lambda r: [scan(r, machined_part(r), r.uniform(0, 6)) for _ in "ab"],
        "different-on-table": lambda r: [scan(r, machined_part(r), r.uniform(0, 6), flat) for _ in "ab"],
    }


def trial(nonius, folder, random, clouds):
    """How it ended, and the errors in degrees and in the clouds' unit."""
    size = np.linalg.norm(clouds[1].std(axis=0))
    poses = [random_pose(random, size) for _ in clouds]
    paths = [folder / "fixed.ply", folder / "moving.ply"]
    for path, pose, points in zip(paths, poses, clouds, strict=True):
        write_ply(path, apply(pose, points))
    run = subprocess.run(
        [nonius, "align", *paths, "--json"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    if run.returncode:
        return "refused", 0, 0
    report = json.loads(run.stdout)
    gap = np.linalg.inv(poses[0]) @ np.reshape(report["transforms"][1], (4, 4)) @ poses[1]
    shift = np.mean(np.sum((apply(gap, clouds[1]) - clouds[1]) ** 2, axis=1)) ** 0.5
    if shift < 0.03 * size:
        return "right", np.degrees(Rotation.from_matrix(gap[:3, :3]).magnitude()), shift
    return "wrong, with a warning" if report["warnings"] else "wrong", 0, 0


def main(nonius, data, trials="10", *wanted):
    first, _, count = trials.rpartition("+")
    seeds = [int(first or 0) + index for index in range(int(count))]
    with tempfile.TemporaryDirectory() as folder:
        for name, make in kinds(nonius, Path(data)).items():
            if name in wanted or not wanted:
                randoms = map(np.random.default_rng, seeds)
                ends, degrees, shifts = zip(
                    *(trial(nonius, Path(folder), r, make(r)) for r in randoms), strict=True
                )
                print(
                    f"{name}: {dict(Counter(ends))}; within {max(degrees):.3f} degrees, {max(shifts):.2g}",
                    flush=True,
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
