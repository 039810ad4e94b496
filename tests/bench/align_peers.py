"""Times ICP and automatic alignment beside Open3D and small_gicp, on the inputs of `nonius bench`.

    align_peers.py NONIUS DEVICE

All use every core that they may; `taskset -c 0` leaves them one.
A peer that is not installed is left out. "prepared" has its normals made beforehand, and its index too if
the library allows; "cold" starts from bare points. An error is the RMS distance of the moving points from
their true places.
"""

import importlib.util
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bare_ply import read_ply

REACH_MM = 5.0
ITERATIONS = 30
NEIGHBORS = 20
VOXEL_MM = 3.0


def open3d_runs(fixed, moving, _threads):
    import open3d as o3d

    steps = o3d.pipelines.registration
    plane = steps.TransformationEstimationPointToPlane(steps.TukeyLoss(0.2 * REACH_MM))

    def cloud(points, with_normals=False):
        made = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points))
        if with_normals:
            made.estimate_normals(o3d.geometry.KDTreeSearchParamKNN(NEIGHBORS))
        return made

    def icp(source, target):
        criteria = steps.ICPConvergenceCriteria(0, 0, ITERATIONS)
        return steps.registration_icp(source, target, REACH_MM, np.eye(4), plane, criteria).transformation

    def landmarks(whole):
        thinned = whole.voxel_down_sample(VOXEL_MM)
        thinned.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(2 * VOXEL_MM, 30))
        thinned.orient_normals_towards_camera_location()
        return thinned, steps.compute_fpfh_feature(
            thinned, o3d.geometry.KDTreeSearchParamHybrid(5 * VOXEL_MM, 100)
        )

    def automatic():
        source, target = cloud(moving), cloud(fixed, True)
        (a, a_features), (b, b_features) = landmarks(source), landmarks(target)
        checks = [
            steps.CorrespondenceCheckerBasedOnEdgeLength(0.9),
            steps.CorrespondenceCheckerBasedOnDistance(1.5 * VOXEL_MM),
        ]
        rough = steps.registration_ransac_based_on_feature_matching(
            a, b, a_features, b_features, True, 1.5 * VOXEL_MM, checkers=checks
        )
        return steps.registration_icp(
            source, target, 0.4 * VOXEL_MM, rough.transformation, plane
        ).transformation

    prepared = cloud(moving), cloud(fixed, True)
    return {
        "ICP, prepared": lambda: icp(*prepared),
        "ICP, cold": lambda: icp(cloud(moving), cloud(fixed, True)),
        "automatic": automatic,
    }


def small_gicp_runs(fixed, moving, threads):
    import small_gicp

    def prepare():
        target = small_gicp.PointCloud(fixed)
        tree = small_gicp.KdTree(target, num_threads=threads)
        small_gicp.estimate_normals(target, tree, num_neighbors=NEIGHBORS, num_threads=threads)
        return target, small_gicp.PointCloud(moving), tree

    def icp(clouds):
        options = {
            "registration_type": "PLANE_ICP",
            "max_correspondence_distance": 0.2 * REACH_MM,
            "num_threads": threads,
        }
        result = small_gicp.align(
            *clouds, max_iterations=ITERATIONS, rotation_epsilon=0, translation_epsilon=0, **options
        )
        iterations.add(result.iterations + 1)
        return result.T_target_source

    iterations = set()
    prepared = prepare()
    icp(prepared)
    return {
        f"ICP, prepared, stops after {max(iterations)}": lambda: icp(prepared),
        "ICP, cold": lambda: icp(prepare()),
    }


def main(nonius, device):
    threads = len(os.sched_getaffinity(0))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        words = ["bench", "--only", "align.", "--device", device, "--save-inputs", folder, "--json"]
        report = json.loads(subprocess.run([nonius, *words], check=True, stdout=subprocess.PIPE).stdout)
        fixed, moving = (read_ply(folder / f"align_{side}.ply").astype(float) for side in ("fixed", "moving"))
        truth = np.reshape(
            json.loads(re.findall(r"\[.*?\]", (folder / "align_truth.yaml").read_text(), re.S)[1]), (4, 4)
        )
    print(f"{len(fixed)} and {len(moving)} points")
    for name, ms in report["results"].items():
        print(f"nonius {name}: {ms:.2f} ms", report["details"][name])
    for peer, runs in ("open3d", open3d_runs), ("small_gicp", small_gicp_runs):
        for name, run in runs(fixed, moving, threads).items() if importlib.util.find_spec(peer) else ():
            times = []
            for _ in range(4):
                start = time.perf_counter()
                gap = run() - truth
                times.append(1e3 * (time.perf_counter() - start))
            error = np.mean(np.sum((moving @ gap[:3, :3].T + gap[:3, 3]) ** 2, axis=1)) ** 0.5
            print(f"{peer} {name}: {statistics.median(times[1:]):.1f} ms, error {error:.4f} mm")


if __name__ == "__main__":
    main(*sys.argv[1:])
