"""Times distances, closedness and area beside Open3D, on the inputs of `nonius bench`, and checks that the
two agree. Both use one thread of the CPU.

    /usr/bin/python3 tests/bench/measure_open3d.py build/nonius

Open3D's RaycastingScene builds its index in its first query, so that is timed with a single point. Its
distances are timed without signs: Debian's build of 0.16.1 gives positive ones inside a mesh. Signs are
checked against winding numbers.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
import open3d as o3d  # noqa: E402

SIGNS_CHECKED = 500


def nonius(*words):
    command = [sys.argv[1], *map(str, words), "--device", "cpu", "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def median_ms(work):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def is_inside(corners, point):
    """By the sum of the triangles' solid angles."""
    rays = corners - point
    a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True)).swapaxes(0, 1)
    return np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() > np.pi


def main(folder):
    ours = nonius("bench", "--only", "measure", "--save-inputs", folder)["results"]
    mesh = o3d.io.read_triangle_mesh(str(folder / "casting.ply"))
    faces = o3d.t.geometry.TriangleMesh.from_legacy(mesh)
    points = o3d.t.io.read_point_cloud(str(folder / "casting_scan.ply")).point["positions"]

    def index():
        scene = o3d.t.geometry.RaycastingScene()
        scene.add_triangles(faces)
        scene.compute_distance(points[:1], nthreads=1)
        return scene

    scene = index()
    theirs = {
        "measure.index": median_ms(index),
        "measure.distances.1m": median_ms(lambda: scene.compute_distance(points, nthreads=1)),
        # Its get_volume also searches for self-intersections, which takes minutes.
        "measure.size": median_ms(lambda: (mesh.get_surface_area(), mesh.is_edge_manifold(False))),
    }
    print(f"{len(mesh.triangles)} triangles; Open3D {o3d.__version__}")
    for name, ms in ours.items():
        print(f"{name:24}{ms:10.1f}{theirs.get(name, float('nan')):10.1f}")

    nonius("compare", folder / "casting_scan.ply", folder / "casting.ply", "-o", folder / "map.ply")
    found = o3d.t.io.read_point_cloud(str(folder / "map.ply")).point["deviation"].numpy().ravel()
    expected = scene.compute_distance(points).numpy()
    print(f"Largest difference in distance: {np.abs(np.abs(found) - np.abs(expected)).max():.2g} mm")
    corners = np.asarray(mesh.vertices)[np.asarray(mesh.triangles)]
    chosen = np.random.default_rng(1).choice(len(found), SIGNS_CHECKED)
    wrong = sum(is_inside(corners, points.numpy()[i]) != (found[i] < 0) for i in chosen)
    print(f"Wrong signs: {wrong} of {SIGNS_CHECKED}")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
