"""Times fusion and simplification on the CPU, beside Open3D, on the inputs of `nonius bench`.

    python3 tests/bench/fusion_open3d.py build/nonius [--size 1.3mp|5mp]

Open3D gets the view as depth and colour images with their calibration, the same voxel, and the same
truncation of 2.5 voxels. Each of its volumes is timed with blocks of 8 and of 16, and the quicker counts.
Both use every core that they may; `taskset -c 0` leaves them one.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import open3d as o3d
from stopwatch import time_ms

SIZES = {"1.3mp": (1280, 1024), "5mp": (2448, 2048)}
TRUNCATION = 2.5
FAR = 1e4


def legacy_volume(depth, color, camera, voxel, block):
    integration = o3d.pipelines.integration
    volume = integration.ScalableTSDFVolume(
        voxel, TRUNCATION * voxel, integration.TSDFVolumeColorType.RGB8, block
    )
    image = o3d.geometry.RGBDImage.create_from_color_and_depth(
        o3d.geometry.Image(color), o3d.geometry.Image(depth), 1.0, FAR, convert_rgb_to_intensity=False
    )
    return lambda: volume.integrate(image, camera, np.eye(4)), volume.extract_point_cloud


def tensor_volume(depth, color, camera, voxel, block):
    float32 = o3d.core.float32
    blocks = 16 * depth.size // block**3
    grid = o3d.t.geometry.VoxelBlockGrid(
        ("tsdf", "weight", "color"), (float32,) * 3, (1, 1, 3), voxel, block, blocks
    )
    images = [
        o3d.t.geometry.Image(o3d.core.Tensor(image)) for image in (depth, color.astype(np.float32) / 255)
    ]
    view = o3d.core.Tensor(camera.intrinsic_matrix), o3d.core.Tensor(np.eye(4)), 1.0, FAR, TRUNCATION

    def integrate():
        grid.integrate(grid.compute_unique_block_coordinates(images[0], *view), *images, *view)

    return integrate, lambda: grid.extract_point_cloud(0.5)


def time_volume(make, *inputs):
    times = []
    for block in 8, 16:
        integrate, extract = make(*inputs, block)
        integrate()
        if extract().is_empty():
            return None
        times.append([np.median([time_ms(work) for _ in range(3)]) for work in (integrate, extract)])
    return min(add for add, _ in times), min(map(sum, times))


def compare(program, size, folder):
    def nonius(*words):
        command = [program, *map(str, words), "--device", "cpu", "--json"]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    names = [f"fuse.{step}.{size}" for step in ("add", "cloud")]
    ours = nonius("bench", "--only", ",".join(names), "--save-inputs", folder)["results"]
    print(f"{'ms':28}{'add':>8}{'add and extract':>18}")
    print(f"{'Nonius':28}{ours[names[0]]:8.0f}{ours[names[1]]:18.0f}", flush=True)

    width, height = SIZES[size]
    wall = folder / f"wall_{size}.pcd"
    cloud = o3d.io.read_point_cloud(str(wall))
    depth = np.asarray(cloud.points)[:, 2].reshape(height, width).astype(np.float32)
    color = (255 * np.asarray(cloud.colors)).reshape(height, width, 3).astype(np.uint8)
    focal, voxel = width * 500 / 300, 2 * 300 / width
    camera = o3d.camera.PinholeCameraIntrinsic(width, height, focal, focal, width / 2, height / 2)
    for name, make in ("ScalableTSDFVolume", legacy_volume), ("VoxelBlockGrid", tensor_volume):
        times = time_volume(make, depth, color, camera, voxel)
        figures = f"{times[0]:8.0f}{times[1]:18.0f}" if times else "gives no surface"
        print(f"Open3D {name:21}{figures}", flush=True)

    budget = nonius("fuse", wall, "--voxel", voxel, "-o", folder / "fine.ply")["triangles"] // 20
    our_ms = nonius("mesh", folder / "fine.ply", "--triangles", budget, "-o", folder / "coarse.ply")[
        "timing_ms"
    ]["mesh"]
    fine = o3d.io.read_triangle_mesh(str(folder / "fine.ply"))
    their_ms = time_ms(lambda: fine.simplify_quadric_decimation(budget))
    print(
        f"Simplifying {len(fine.triangles)} triangles to {budget}: {our_ms:.0f} ms; Open3D {their_ms:.0f} ms"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nonius")
    parser.add_argument("--size", choices=SIZES, default="1.3mp")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        compare(arguments.nonius, arguments.size, Path(name))
