"""The simulated handheld pass at full size, with and without VIO and compensation.

Usage: handheld_accuracy.py NONIUS [OPTION...]    The options go to every run, as in --device cuda.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

VARIANTS = [
    [],
    ["--no-compensation"],
    ["--no-vio"],
    ["--no-vio", "--no-compensation"],
    ["--rig", "mono"],
    ["--shared-camera", "--size", "640x512"],
]


def row(variant):
    command = [sys.argv[1], "handheld", "--simulate", "--cloud", "--json", *variant, *sys.argv[2:]]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    name = " ".join(variant) or "defaults"
    if run.returncode != 0:
        return f"| {name} | failed: {run.stderr.splitlines()[-1]} |"
    result = json.loads(run.stdout)
    truth = result["truth"]
    return (
        f"| {name} | {result['fused']} of {len(result['shots'])} | {truth['rms_mm']:.3f} "
        f"| {truth['coverage']:.1%} | {truth['stray_share']:.3%} | {truth['worst_shot_mm']:.3f} "
        f"| {result['losses']} |"
    )


def main():
    print("| Options | Shots fused | RMS, mm | Coverage | Beyond 0.5 mm | Worst shot, mm | Losses |")
    with ThreadPoolExecutor(len(VARIANTS)) as pool:
        for line in pool.map(row, VARIANTS):
            print(line, flush=True)


if __name__ == "__main__":
    main()
