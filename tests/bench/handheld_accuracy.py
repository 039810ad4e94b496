"""The simulated handheld pass at full size: with and without VIO and compensation, and in harder cases.

Usage: handheld_accuracy.py NONIUS FOLDER [OPTION...]    The options go to every run, as in --device cuda.

FOLDER gets each run's report. The runs go side by side, one to a core.
"""

import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

VARIANTS = [
    "",
    "--no-refinement",
    "--no-compensation",
    "--no-vio",
    "--no-vio --no-compensation",
    "--rig mono",
    "--shared-camera",
    "--blind 10,13",
    "--scene hub.obj",
    "--scene block.obj",
]

# Radius and height in mm. The hub looks the same from all round, and no view has opposite faces of the block.
HUB = [(0, 0), (75, 0), (75, 15), (45, 20), (30, 45), (25, 50), (0, 50)]
BLOCK = [(0, 0), (75, 0), (75, 40), (0, 40)]


def write_turned(path, outline, steps):
    lines = []
    for radius, height in outline:
        angles = (2 * math.pi * step / steps for step in range(steps))
        lines += [f"v {radius * math.cos(a):.6f} {radius * math.sin(a):.6f} {height}" for a in angles]
    for ring in range(len(outline) - 1):
        for step in range(steps):
            a, b = 1 + ring * steps + step, 1 + ring * steps + (step + 1) % steps
            lines += [f"f {a} {b} {b + steps}", f"f {a} {b + steps} {a + steps}"]
    path.write_text("\n".join(lines) + "\n")


def row(nonius, folder, variant, options):
    command = [nonius, "handheld", "--simulate", "--cloud", "--json", *variant.split(), *options]
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    name = variant or "defaults"
    if run.returncode != 0:
        return f"| {name} | failed: {run.stderr.splitlines()[-1]} |"
    (folder / ("".join(name.split()).strip("-") + ".json")).write_text(run.stdout)
    result = json.loads(run.stdout)
    truth = result["truth"]
    return (
        f"| {name} | {result['fused']} of {len(result['shots'])} | {truth['rms_mm']:.3f} "
        f"| {truth['coverage']:.1%} | {truth['stray_share']:.3%} "
        f"| {truth['worst_shot_mm']:.3f} mm, {truth['worst_shot_degrees']:.3f} degrees "
        f"| {result['losses']}, {result['recoveries']} |"
    )


def main():
    nonius, folder, options = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3:]
    folder.mkdir(exist_ok=True)
    write_turned(folder / "hub.obj", HUB, 360)
    write_turned(folder / "block.obj", BLOCK, 4)
    print("| Options | Shots fused | RMS, mm | Coverage | Beyond 0.5 mm | Worst shot | Losses, recoveries |")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line in pool.map(lambda variant: row(nonius, folder, variant, options), VARIANTS):
            print(line, flush=True)


if __name__ == "__main__":
    main()
