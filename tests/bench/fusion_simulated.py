"""Fuses simulated turntable views of the casting, and holds the mesh against the truth.

    fusion_simulated.py NONIUS FOLDER [--size 1280x1024] [--stops 12]

Views that FOLDER already holds are used again. The aligned mesh is put in place by the true pose of its first
view alone, with no best fit.
"""

import argparse
import json
import subprocess
from pathlib import Path

from turntable_views import make_views


def measure(program, folder, size, stops):
    def nonius(*words):
        return json.loads(subprocess.run([program, *words, "--json"], check=True, capture_output=True).stdout)

    poses, truth, mesh = folder / "true_poses.yaml", folder / "casting.ply", folder / "fused.ply"
    if not poses.exists():
        make_views(program, folder, size, stops)
    views = sorted(folder.glob("view*.ply"))
    first_pose = poses.read_text().partition("transform: [")[2].partition("]")[0].replace(" ", "")
    true_volume = nonius("measure", truth)["volume"]
    print(f"{len(views)} views        voxel  triangles   RMS mm  worst mm   volume   filled  peak MB")
    for name, words in ("true poses", ["--poses", poses]), ("aligned", ["--align"]):
        fused = nonius("fuse", *views, *words, "--watertight", "-o", mesh)
        if name == "aligned":
            nonius("transform", mesh, "--matrix", first_pose, "-o", mesh)
        off = nonius("compare", mesh, truth)
        print(
            f"{name:14}{fused['voxel']:7.3f}{fused['triangles']:11}{off['rms']:9.4f}"
            f"{max(off['max'], -off['min']):10.3f}{fused['volume'] / true_volume - 1:+9.3%}"
            f"{fused['filled_share']:9.2%}{fused['peak_device_mb']:9.0f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", default="1280x1024")
    parser.add_argument("--stops", type=int, default=12)
    measure(**vars(parser.parse_args()))
