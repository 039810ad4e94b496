"""Times `nonius compare` beside Open3D on the inputs of `nonius bench`, checks that the two agree, and fits
the casting's spheres. Both use every core that they may; `taskset -c 0` leaves them one.

    python3 tests/bench/measure_open3d.py build/nonius

Ours is the whole command, files and figures included. Open3D's is its index and its distances alone, without
signs: Debian's build of 0.16.1 gives positive ones inside a mesh. Signs are checked against winding numbers.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import open3d as o3d
from stopwatch import time_ms

SIGNS_CHECKED = 500
# Centres and diameters of the casting's largest bosses and hollows.
SPHERES = {(-22, 8, 14): 42, (-57, 14, 0): 38, (20, 30, -4): 34, (-10, 2, -42): 52, (84, 12, -6): 38}


def nonius(*words):
    command = [sys.argv[1], *map(str, words), "--device", "cpu", "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def median_ms(work):
    return statistics.median(time_ms(work) for _ in range(3))


def is_inside(corners, point):
    """By the sum of the triangles' solid angles."""
    rays = corners - point
    a, b, c = (rays / np.linalg.norm(rays, axis=2, keepdims=True)).swapaxes(0, 1)
    return np.arctan2((a * np.cross(b, c)).sum(1), 1 + (a * b + b * c + c * a).sum(1)).sum() > np.pi


def compare(scan, casting, output):
    mesh = o3d.io.read_triangle_mesh(str(casting))
    faces = o3d.t.geometry.TriangleMesh.from_legacy(mesh)
    points = o3d.t.io.read_point_cloud(str(scan)).point["positions"]

    def distances():
        scene = o3d.t.geometry.RaycastingScene()
        scene.add_triangles(faces)
        return scene.compute_distance(points).numpy()

    ours = median_ms(lambda: nonius("compare", scan, casting, "-o", output))
    print(f"Nonius {ours:.0f} ms; Open3D {o3d.__version__} {median_ms(distances):.0f} ms")
    found = o3d.t.io.read_point_cloud(str(output)).point["deviation"].numpy().ravel()
    print(f"Largest difference in distance: {np.abs(np.abs(found) - distances()).max():.2g} mm")
    corners = np.asarray(mesh.vertices)[np.asarray(mesh.triangles)]
    chosen = np.random.default_rng(1).choice(len(found), SIGNS_CHECKED)
    wrong = sum(is_inside(corners, points.numpy()[i]) != (found[i] < 0) for i in chosen)
    print(f"Wrong signs: {wrong} of {SIGNS_CHECKED}")


def fit_spheres(path):
    print(
        f"{path.name}: features in {median_ms(lambda: nonius('measure', path)):.0f} ms; errors of diameters:"
    )
    spheres = [f for f in nonius("measure", path, "--features", 64)["features"] if f["kind"] == "sphere"]
    for centre, diameter in SPHERES.items():
        errors = [
            f"{f['diameter'] - diameter:+.3f}" for f in spheres if np.allclose(f["center"], centre, atol=1)
        ]
        print(f"    {diameter} mm: {', '.join(errors) or 'not found'}")


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    nonius("bench", "--only", "measure.size", "--save-inputs", folder)
    compare(folder / "casting_scan.ply", folder / "casting.ply", folder / "map.ply")
    fit_spheres(folder / "casting_scan.ply")
    fit_spheres(folder / "casting.ply")
