"""Commands on tiny inputs, and test cases, that together launch every kernel. check_kernels.py runs them."""

import subprocess

import numpy as np
from bare_ply import write_ply

INPUTS = [
    "simulate --size 128x96 -o capture",
    "reconstruct capture -o part.ply",
    "transform part.ply --rotate 0,0,5 -o turned.ply",
    "mesh ball.ply --voxel 1 -o mesh.ply",
    "mesh ball.ply --voxel 0.5 -o fine.ply",
    "simulate --size 96x80 --rig mono --color -o mono",
    "simulate --size 96x80 --patterns gray6 -o gray",
    "simulate --size 96x80 --patterns gray4+16:4 -o f1",
    "simulate --size 96x80 --patterns 1/4:4 -o f2",
    "simulate --size 96x80 --patterns 1/2/4/8:3 -o f4",
    "simulate --size 96x80 --patterns 1/2/4/8/16:3 -o f5",
]

# What a command writes to OUT, or else prints, must be the same on both devices.
TOUR = {
    "mesh": "mesh shells.ply --voxel 1 --watertight --triangles 600 then transform --scale 1,1,-1 -o OUT.ply",
    "tools": "reconstruct f5 --organized then normals --window 5 then transform --scale 2"
    " then crop --min -999,-999,0 then filter --neighbors 8 then regions --keep labelled"
    " then normals --neighbors 50 then normals --neighbors 70 then normals --neighbors 12"
    " then filter --radius 30 then cluster --tolerance 30 -o OUT.ply",
    "fuse": "fuse ball.ply part.ply --voxel 1 -o OUT.ply",
    "compare": "compare ball.ply mesh.ply --tolerance 1 -o OUT.ply",
    "compare-cloud": "compare spot.ply ball.ply --tolerance 1 -o OUT.ply",
    "map": "map part.ply turned.ply --resolution 10 -o OUT.bt",
    "plane": "normals part.ply --radius 8 then segment --model plane --threshold 1 -o OUT.ply",
    "shapes": "measure fine.ply",
    "mono": "reconstruct mono --smooth 1 -o OUT.ply",
    "section": "measure mesh.ply --section x=0 -o OUT.svg",
    "section-cloud": "measure ball.ply --section x=0 -o OUT.svg",
    "ball": "search spot.ply --queries ball.ply --radius 1 --list",
    "box": "search ball.ply --queries spot.ply --box 1,1,1",
    "nearest": "search spot.ply --queries crowd.ply --neighbors 1",
    "align": "align part.ply turned.ply -o OUT.ply",
    "render": "render mesh.ply ball.ply --size 64x48 --octree 2 -o OUT.png",
    "simulate": "simulate --size 48x40 -o OUT",
    **{name: f"reconstruct {name} -o OUT.ply" for name in ("gray", "f1", "f2", "f4")},
    "pins": "mesh part.ply --triangles 500 -o OUT.ply",
}

# Test cases for the kernels that those commands do not reach.
CASES = [
    "test_estimator_terms:our_kernels",
    "test_exposures:equal",
    "test_handheld_parts:outlines",
    "test_handheld_parts:the_next_view",
    "test_occupancy",
    "test_pixel_format:the_kernel",
    "test_steady:a_stereo",
    "test_studio_editing:a_lasso",
    "test_studio_editing:a_picked",
    "test_tracker:colour",
    "test_viewer_pictures:faces",
]


def sphere(count, radius):
    """Evenly covered."""
    z = np.linspace(-1, 1, count)
    angles = np.arange(count) * np.pi * (3 - np.sqrt(5))
    return radius * np.column_stack(
        [np.sqrt(1 - z * z) * np.cos(angles), np.sqrt(1 - z * z) * np.sin(angles), z]
    )


def write_inputs(nonius, folder):
    ball = sphere(1500, 6)
    write_ply(folder / "ball.ply", ball)
    write_ply(folder / "shells.ply", np.vstack([ball[ball[:, 2] < 4], sphere(200, 6) + 20]))
    write_ply(folder / "spot.ply", np.vstack([sphere(100, 1e-9), sphere(100, 6)]))
    write_ply(folder / "crowd.ply", sphere(200000, 7))  # More queries than a GPU runs at once.
    for words in INPUTS:
        subprocess.run(
            [nonius, *words.split(), "--device", "cpu"], cwd=folder, check=True, capture_output=True
        )
