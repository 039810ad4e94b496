"""Times CuPy, scipy or Open3D on the inputs of the octree, nearest, normals and cluster benchmarks.

    nonius bench --only octree,nearest,normals,cluster --save-inputs inputs --json > inputs/nonius.json
    python3 tests/bench/neighbors_peers.py inputs cupy 200k 5m

CuPy's data is on the GPU beforehand, as ours is. Open3D uses every core; scipy's search for pairs has one.
"""

import argparse
import json
import statistics
from pathlib import Path

import numpy as np
from bare_ply import read_ply
from stopwatch import time_ms

REPETITIONS = 7
SLOW_MS = 2000  # Beside a run this long, warming up is nothing, and one is enough.


def median_ms(work, warms_up):
    first = time_ms(work)
    if first > SLOW_MS and not warms_up:
        return first
    return statistics.median(time_ms(work) for _ in range(REPETITIONS))


def cupy_jobs(points, queries, radius):
    import cupy
    from cupyx.scipy.spatial import KDTree

    points, queries = cupy.asarray(points), cupy.asarray(queries)
    tree = KDTree(points)
    wait = cupy.cuda.Device().synchronize
    return {
        "octree": lambda: (KDTree(points), wait()),
        "nearest": lambda: (tree.query(queries, k=1), wait()),
        "nearest16": lambda: (tree.query(queries, k=16), wait()),
    }


def scipy_jobs(points, queries, radius):
    from scipy import sparse, spatial

    def neighbor_graph():
        pairs = spatial.cKDTree(points, balanced_tree=False).query_pairs(radius, output_type="ndarray")
        return sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(points), len(points)))

    def normals():
        graph = neighbor_graph()
        homogeneous = np.column_stack([points, np.ones(len(points))])
        own = np.einsum("ni,nj->nij", homogeneous, homogeneous).reshape(-1, 16)
        sums = (own + graph @ own + graph.T @ own).reshape(-1, 4, 4)
        return np.linalg.eigh(sums[:, :3, :3] - sums[:, :3, 3:] * sums[:, 3:, :3] / sums[:, 3:, 3:])

    return {
        "normals": normals,
        "cluster": lambda: sparse.csgraph.connected_components(neighbor_graph(), directed=False),
    }


def open3d_jobs(points, queries, radius):
    import open3d as o3d

    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points.astype(float)))
    return {
        "normals": lambda: cloud.estimate_normals(o3d.geometry.KDTreeSearchParamRadius(radius)),
        "cluster": lambda: cloud.cluster_dbscan(radius, 1),
    }


def main():
    peers = {"cupy": cupy_jobs, "scipy": scipy_jobs, "open3d": open3d_jobs}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("inputs", type=Path)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("sizes", nargs="+")
    parser.add_argument("--only", help="time this one tool, such as cluster")
    arguments = parser.parse_args()
    ours = json.loads((arguments.inputs / "nonius.json").read_text())
    queries = read_ply(arguments.inputs / "queries.ply")
    print(f"{'':16}{'Nonius ms':>12}{arguments.peer + ' ms':>12}{'ratio':>9}   on {ours['hardware']}")
    for size in arguments.sizes:
        points = read_ply(arguments.inputs / f"surface.{size}.ply")
        radius = ours["details"][f"cluster.{size}"]["radius_mm"]
        for tool, work in peers[arguments.peer](points, queries, radius).items():
            if arguments.only not in (None, tool):
                continue
            name = f"{tool}.{size}"
            our_ms, their_ms = ours["results"][name], median_ms(work, warms_up=arguments.peer == "cupy")
            print(f"{name:16}{our_ms:12.3f}{their_ms:12.3f}{their_ms / our_ms:9.1f}", flush=True)


if __name__ == "__main__":
    main()
