"""Calibrates the simulated table, scans the casting each way up, and holds the mesh against the truth.

    turntable_simulated.py NONIUS FOLDER [--stops 12] [--no-axis]

The mesh is brought onto the true one by `nonius align`, so its error is that of its shape.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation


def axis_errors(axis, truth):
    """In millimetres and degrees. The table stands on the stage as in scanner/simulator/turntable_scene.c."""
    camera_from_stage = np.reshape(truth["camera_from_mesh"], (4, 4))[:3, :3]
    camera_from_table = camera_from_stage @ Rotation.from_euler("xz", [np.radians(-50), 0.03]).as_matrix()
    point, up = np.array([0, 0, 450]) + camera_from_table @ [3, -2, -30], camera_from_table[:, 2]
    aside = np.linalg.norm(np.cross(axis["point_mm"] - point, up))
    return aside, np.degrees(np.arcsin(np.linalg.norm(np.cross(axis["up"], up))))


def measure(program, folder, stops, no_axis):
    def nonius(*words):
        return json.loads(subprocess.run([program, *words, "--json"], check=True, capture_output=True).stdout)

    folder.mkdir(parents=True, exist_ok=True)
    table, mesh, truth = folder / "table.yaml", folder / "part.ply", folder / "truth" / "casting.ply"
    nonius("simulate", "--scene", "casting", "--tilt", "0", "--size", "64x48", "-o", truth.parent)
    options = ["--stops", str(stops), "--turn-over", "--watertight"]
    if not no_axis:
        axis = nonius("turntable-axis", "simulator", "--board", "chess:9x6:15", "-o", table)
        print({name: axis[name] for name in ("rms_mm", "sigma_mm", "sigma_degrees", "scale")})
        aside, lean = axis_errors(axis, json.loads((truth.parent / "truth.json").read_text()))
        print(f"The axis is off by {aside:.4f} mm at the table's surface, and by {lean:.4f} degrees")
        options += ["--table", table]
    part = nonius("turntable", "simulator", *options, "-o", mesh)
    matrix = nonius("align", truth, mesh)["transforms"][1]
    nonius("transform", mesh, "--matrix", ",".join(map(str, matrix)), "-o", mesh)
    off = nonius("compare", mesh, truth)
    print(
        f"{part['views']} views on {part['device']}: {off['rms']:.4f} mm RMS, "
        f"{max(off['max'], -off['min']):.3f} mm at worst, "
        f"volume {part['volume'] / nonius('measure', truth)['volume'] - 1:+.3%}, "
        f"{part['filled_share']:.2%} filled; warnings: {part['warnings']}"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stops", type=int, default=12)
    parser.add_argument("--no-axis", action="store_true", help="align the views from no poses")
    measure(**vars(parser.parse_args()))
