"""Open3D confirms that our meshes are closed, manifold and outward, and do not cross themselves."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import open3d as o3d

FORMATS = [("ply", "binary"), ("ply", "ascii"), ("stl", "binary"), ("stl", "ascii"), ("obj", "binary")]


def nonius(*words):
    command = [os.environ["NONIUS"], *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def ring(count, seed=1):
    """Random points and their normals on a torus of radii 10 and 4."""
    around, tube = np.random.default_rng(seed).uniform(0, 2 * np.pi, (2, count))
    spokes = np.column_stack([np.cos(around), np.sin(around), np.zeros(count)])
    normals = np.cos(tube)[:, None] * spokes + np.outer(np.sin(tube), [0, 0, 1])
    return 10 * spokes + 4 * normals, normals


RING_VOLUME = 2 * np.pi**2 * 10 * 4**2


class Meshes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, points, normals=None):
        cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
        if normals is not None:
            cloud.normals = o3d.utility.Vector3dVector(normals)
        o3d.io.write_point_cloud(str(self.folder / name), cloud)
        return self.folder / name

    def check_solid(self, path, report, volume, tolerance):
        mesh = o3d.io.read_triangle_mesh(str(path)).remove_duplicated_vertices()
        points, triangles = np.asarray(mesh.vertices), np.asarray(mesh.triangles)
        self.assertEqual((len(points), len(triangles)), (report["vertices"], report["triangles"]))
        self.assertTrue(report["closed"])
        self.assertTrue(mesh.is_edge_manifold(allow_boundary_edges=False))
        self.assertTrue(mesh.is_vertex_manifold())
        self.assertFalse(mesh.is_self_intersecting())
        edges = np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2)
        self.assertEqual(len(np.unique(edges, axis=0)), len(edges), "two triangles face opposite ways")
        signed_volume = np.linalg.det((points - points[0])[triangles]).sum() / 6
        self.assertAlmostEqual(signed_volume / report["volume"], 1, delta=1e-3)
        self.assertAlmostEqual(signed_volume / volume, 1, delta=tolerance)

    def test_a_bare_cloud_with_a_hole_in_every_format(self):
        points, _ = ring(8000)
        kept = np.linalg.norm(points - [10, 0, 4], axis=1) > 2.5
        cloud = self.write("ring.ply", points[kept] + [900, -700, 500])
        for extension, encoding in FORMATS:
            with self.subTest(extension=extension, encoding=encoding):
                path = self.folder / f"mesh.{extension}"
                report = nonius(
                    "mesh", cloud, "-o", path, "--encoding", encoding, "--watertight", "--voxel", 1.2
                )
                self.check_solid(path, report, RING_VOLUME, 0.025)
                self.assertTrue(0 < report["filled_share"] < 0.02)

    def test_posed_views_fuse_and_the_mesh_simplifies(self):
        points, normals = ring(30000)
        shift = np.eye(4)
        shift[:3, 3] = [5, 6, 7]
        upper, lower = normals[:, 2] > -0.3, normals[:, 2] < 0.3
        views = [
            self.write("upper.ply", points[upper], normals[upper]),
            self.write("lower.ply", points[lower] - shift[:3, 3], normals[lower]),
        ]
        poses = self.folder / "poses.yaml"
        entries = [{"transform": matrix.ravel().tolist()} for matrix in (np.eye(4), shift)]
        poses.write_text(json.dumps({"format": 1, "views": entries}))
        fine, coarse = self.folder / "fine.stl", self.folder / "coarse.obj"
        self.assertTrue(nonius("fuse", *views, "--poses", poses, "-o", fine)["closed"])
        report = nonius("mesh", fine, "--triangles", 1000, "-o", coarse)
        self.assertEqual(report["triangles"], 1000)
        self.check_solid(coarse, report, RING_VOLUME, 0.01)

        merged = self.folder / "merged.pcd"
        report = nonius("fuse", *views, "--poses", poses, "-o", merged)
        x, y, z = np.asarray(o3d.io.read_point_cloud(str(merged)).points).T
        self.assertEqual(len(x), report["points"])
        self.assertLess(np.abs(np.hypot(np.hypot(x, y) - 10, z) - 4).max(), 0.1)

    def test_fifty_views_leave_room_for_the_later_timings(self):
        cloud = self.write("ring.ply", *ring(1000))
        report = nonius("fuse", *[cloud] * 50, "-o", self.folder / "mesh.ply")
        self.assertEqual(report["views"], 50)
        self.assertLessEqual({"add", "distances", "write"}, set(report["timing_ms"]))

    def test_normals_of_zero_count_as_none(self):
        points, normals = ring(8000)
        cloud = self.write("zeros.ply", points, 0 * normals)
        for command in "mesh", "fuse":
            report = nonius(command, cloud, "--watertight", "-o", self.folder / "mesh.ply")
            self.assertAlmostEqual(report["volume"] / RING_VOLUME, 1, delta=0.02)

    def test_every_case_of_marching_cubes(self):
        random = np.random.default_rng(2)
        cloud = self.write("foam.ply", random.uniform(0, 9, (900, 3)), random.normal(size=(900, 3)))
        path = self.folder / "foam.stl"
        report = nonius("fuse", cloud, "--voxel", 1, "--watertight", "-o", path)
        self.check_solid(path, report, 9**3 / 2, 0.9)

    def test_bad_input_is_named_and_leaves_no_file(self):
        path = self.folder / "mesh.ply"
        line = self.write("line.ply", np.outer(np.arange(100.0), [1, 2, 3]))
        cases = [
            (["mesh", self.write("pile.ply", np.ones((100, 3)))], "more than 16 points"),
            (["mesh", line], "surface"),
            (["fuse", line, "--cloud", "--watertight"], "cannot go with --cloud"),
        ]
        for words, cause in cases:
            with self.subTest(cause), self.assertRaises(subprocess.CalledProcessError) as failure:
                nonius(*words, "-o", path)
            self.assertIn(cause, (failure.exception.stdout + failure.exception.stderr).decode())
            self.assertFalse(path.exists())


if __name__ == "__main__":
    unittest.main()
