"""Simulates and reconstructs the casting on a turntable, each way up.

    turntable_views.py NONIUS FOLDER [--size 1280x1024] [--stops 12] [--table]

Leaves in FOLDER the clouds view00.ply and so on; casting.ply, the true mesh; and true_poses.yaml, a poses
file that takes each view into that mesh's frame.
"""

import argparse
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np

TILT_DEGREES = 55


def write_poses(path, names, matrices):
    lines = ["format: 1", "views:"]
    for name, matrix in zip(names, matrices, strict=True):
        lines += [f"  - file: {json.dumps(name)}", f"    transform: {json.dumps(matrix.ravel().tolist())}"]
    path.write_text("\n".join(lines) + "\n")


def make_views(nonius, folder, size="1280x1024", stops=12, table=False, mesh=None):
    """Returns the clouds' paths, and for each the matrix that takes it to the mesh."""
    folder.mkdir(parents=True, exist_ok=True)
    capture = folder / "capture"
    paths, matrices = [], []
    for view in range(2 * stops):
        rotation = f"{180 * (view // stops)},0,{360 * (view % stops) / stops}"
        scene = ["--scene", mesh, "--keep-size"] if mesh else ["--scene", "casting"]
        scene += ["--rotate", rotation, "--tilt", str(TILT_DEGREES)]
        scene += [] if table else ["--no-table"]
        camera = ["--size", size, "--noise", "1.5", "--seed", str(view + 1)]
        paths.append(folder / f"view{view:02}.ply")
        for words in ["simulate", *scene, *camera, "-o", capture], ["reconstruct", capture, "-o", paths[-1]]:
            subprocess.run([nonius, *words], check=True, stdout=subprocess.DEVNULL)
        truth = json.loads((capture / "truth.json").read_text())
        matrices.append(np.linalg.inv(np.reshape(truth["camera_from_mesh"], (4, 4))))
        if not mesh:
            shutil.copy(capture / "casting.ply", folder)
        shutil.rmtree(capture)
    write_poses(folder / "true_poses.yaml", [path.name for path in paths], matrices)
    return paths, matrices


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nonius")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", default="1280x1024")
    parser.add_argument("--stops", type=int, default=12)
    parser.add_argument("--table", action="store_true", help="show the table under the part")
    make_views(**vars(parser.parse_args()))
