"""Simulates seeded machined parts on a turntable, each way up, and aligns the views from no poses.

    machined_parts.py NONIUS FOLDER SEED... [--size 400x320] [--stops 12]

Leaves in FOLDER/SEED what turntable_views.py does, with the mesh as part.stl. Odd seeds show the table, and
any twelve seeds in a row give each of the six kinds with and without it. It needs manifold3d, from PyPI.
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
from align_accuracy import apply, true_poses
from manifold3d import Manifold
from turntable_views import make_views

SIDES = 96


def box(low, high):
    return Manifold.cube(tuple(np.subtract(high, low))).translate(tuple(low))


def post(x, y, diameter, bottom=-99.0, top=99.0):
    return Manifold.cylinder(top - bottom, diameter / 2, diameter / 2, SIDES).translate((x, y, bottom))


def block(draw):
    """With a step, a slot underneath and two holes through it."""
    x, y, z = draw(45, 60), draw(28, 38), draw(22, 34)
    holes = [(draw(-0.6, -0.4) * x, draw(-12, 12), draw(16, 24)), (draw(0, 8), draw(-14, 14), draw(10, 14))]
    slot = draw(0.35, 0.5) * x
    solid = box((-x, -y, 0), (x, y, z)) - box((draw(0.5, 0.7) * x, -99, draw(0.55, 0.7) * z), (99, 99, 99))
    return solid - box((slot, -99, -1), (slot + draw(10, 16), 99, draw(4, 7))), holes


def housing(draw):
    """Plain upright walls, with a boss and a pocket on top and a pocket underneath."""
    x, y, z = draw(42, 55), draw(30, 40), draw(18, 28)
    at = draw(-0.5, -0.4) * x, draw(-10, 10)
    solid = box((-x, -y, 0), (x, y, z)) + post(*at, draw(28, 34), 1, z + draw(8, 14))
    solid -= box((draw(2, 8), -draw(8, 20), z - draw(5, 8)), (x - draw(6, 12), draw(8, 20), 99))
    solid -= box((draw(0, 10), -draw(10, 22), -1), (x - draw(8, 16), draw(5, 22), draw(4, 7)))
    return solid, [(*at, draw(14, 20))]


def bracket(draw):
    """An angle with a rib."""
    x, y, z, wall, rib = draw(38, 50), draw(28, 38), draw(35, 48), draw(10, 14), draw(-18, -8)
    solid = box((-x, -y, 0), (x, y, wall)) + box((-x, -y, 0), (wall - x, y, z))
    solid += box((-x, rib, 0), (draw(-10, 0), rib + 8, 0.7 * z))
    solid -= post(0, 0, draw(10, 14), -99, 0).rotate((0, 90, 0)).translate((0, draw(10, 16), 0.65 * z))
    return solid, [(draw(0.4, 0.6) * x, side * draw(13, 18), draw(11, 16)) for side in (-1, 1)]


def flange(draw):
    """With a hub, a flat on its rim, and three bolt holes that are unevenly spaced."""
    radius, z = draw(46, 56), draw(12, 18)
    solid = post(0, 0, 2 * radius, 0, z) + post(0, 0, draw(42, 50), 1, z + draw(10, 18))
    solid -= box((draw(0.8, 0.88) * radius, -99, -1), (99, 99, 99)) + post(0, 0, draw(36, 40), -1, 4)
    turns = [draw(0.9, 1.3), draw(2.6, 3.0), draw(4.2, 4.6)]
    bolts = [(0.72 * radius * np.cos(turn), 0.72 * radius * np.sin(turn), 11.0) for turn in turns]
    return solid, [(0, 0, draw(22, 28)), *bolts]


def lever(draw):
    """Two unequal eyes on a bent arm."""
    x, y, z = draw(36, 46), draw(14, 24), draw(12, 18)
    eyes = [(-x, 0, draw(16, 22)), (x, y, draw(9, 13))]
    solid = (post(-x, 0, 22, 0, z) + post(5, 0, 20, 0, z)).hull()
    solid += (post(5, 0, 20, 0, z) + post(x, y, 16, 0, z)).hull()
    for at_x, at_y, diameter in eyes:
        solid += post(at_x, at_y, diameter + 16, 0, z + draw(3, 12))
    return solid, eyes


def vee(draw):
    """A block with a groove off its middle and one corner cut away."""
    x, y, z = draw(38, 50), draw(26, 34), draw(30, 40)
    wedge = box((0, -99, 0), (99, 99, 99))
    solid = box((-x, -y, 0), (x, y, z)) - wedge.rotate((0, -45, 0)).translate((draw(-15, -6), 0, 0.55 * z))
    solid -= wedge.rotate((0, 0, draw(30, 50))).translate((x - draw(6, 10), y - draw(6, 10), -1))
    return solid, [(0.65 * x, -draw(8, 14), draw(9, 13))]


def make_part(seed):
    """Each kind gives a solid, and the x, y and diameter of the upright holes to drill in it."""
    kind = (block, housing, bracket, flange, lever, vee)[seed // 2 % 6]
    solid, holes = kind(np.random.default_rng(seed).uniform)
    for hole in holes:
        solid -= post(*hole)
    return kind.__name__, solid


def write_stl(path, solid):
    mesh = solid.to_mesh()
    facets = np.zeros(len(mesh.tri_verts), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("_", "<u2")])
    facets["corners"] = mesh.vert_properties[mesh.tri_verts]
    path.write_bytes(bytes(80) + len(facets).to_bytes(4, "little") + facets.tobytes())


def outcome(nonius, folder, seed, solid):
    truth = true_poses(folder)
    names = np.random.default_rng(seed).permutation(sorted(truth))
    run = subprocess.run([nonius, "align", *(folder / name for name in names), "--json"], capture_output=True)
    if run.returncode:
        return "refused"
    report = json.loads(run.stdout)
    mesh = solid.to_mesh()
    corners = mesh.vert_properties[mesh.tri_verts].reshape(-1, 3)
    errors = []
    for name, matrix in zip(names, report["transforms"], strict=True):
        moved = apply(truth[names[0]] @ np.reshape(matrix, (4, 4)) @ np.linalg.inv(truth[name]), corners)
        errors.append(np.mean(np.sum((moved - corners) ** 2, axis=1)) ** 0.5)
    return f"worst view {max(errors):.3f} mm, {len(report['warnings'])} warnings"


def main(nonius, folder, seeds, size, stops):
    for seed in seeds:
        kind, solid = make_part(seed)
        own = folder / str(seed)
        own.mkdir(parents=True, exist_ok=True)
        write_stl(own / "part.stl", solid)
        make_views(nonius, own, size, stops, table=seed % 2 == 1, mesh=own / "part.stl")
        print(f"{seed}, {kind}: {outcome(nonius, own, seed, solid)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nonius")
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", type=int, nargs="+")
    parser.add_argument("--size", default="400x320")
    parser.add_argument("--stops", type=int, default=12)
    main(**vars(parser.parse_args()))
