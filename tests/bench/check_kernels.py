"""Runs the jobs of kernel_tour.py under compute-sanitizer, and lists the kernels that none launched.

check_kernels.py BUILD [--seconds S] [--tools plain,memcheck,racecheck] [--only mesh,test_sort:any_count]

A run that the time limit stops still counts for the kernels that it had finished. Paced kernels run as on a
card with a watchdog, in very short slices.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kernel_tour import CASES, TOUR, write_inputs

TESTS = Path(__file__).resolve().parents[1]
SETTINGS = {
    "NONIUS_REQUIRE_GPU": "1",
    "NONIUS_ONLY_GPU": "1",
    "NONIUS_TESTS": str(TESTS),
    "NONIUS_GPU_SLICE_MS": "0.02",
    "NONIUS_GPU_PATIENCE_MS": "600000",
}
FINDING = re.compile(
    r"^========= (?!COMPUTE-SANITIZER|\w+ SUMMARY|Target app|Error: (No attach|process|Target)| ).+", re.M
)


def embedded_kernels(build):
    fatbins = [path.read_text("latin-1") for path in build.glob("kernels/*.fatbin")]
    names = [name for fatbin in fatbins for name in set(re.findall(r"\.text\.(\w+)_entry", fatbin))]
    if not names or len(set(names)) < len(names):
        sys.exit(f"No kernels, or two of one name: {sorted({n for n in names if names.count(n) > 1})}")
    return set(names)


def tour_result(output, printed):
    files = sorted(output.rglob("*"))
    return [path.read_bytes() for path in files if path.is_file()] if files else printed


def run_tour_stop(build, name, tool, deadline):
    """Runs in the folder of the tour's inputs."""

    def words(folder, device):
        return [build / "nonius", *TOUR[name].replace("OUT", f"{folder}/out").split(), "--device", device]

    with tempfile.TemporaryDirectory() as found, tempfile.TemporaryDirectory() as expected:
        launched, trouble, printed = run(words(found, "cuda"), tool, deadline)
        if trouble:
            return launched, trouble
        on_cpu = subprocess.run(words(expected, "cpu"), capture_output=True, text=True, check=True).stdout
        printed = re.sub(r"^=========.*\n", "", printed, flags=re.M)
        is_same = tour_result(Path(found), printed) == tour_result(Path(expected), on_cpu)
    return launched, "" if is_same else "FAILED: the CPU gives another result"


def run_test(build, name, tool, deadline):
    program, _, cases = name.partition(":")
    [path] = [folder / program for folder in (build, build / "tests") if (folder / program).exists()]
    settings = {"NONIUS": str(build / "nonius"), "NONIUS_TEST_CASES": f"{cases}*"}
    return run([path], tool, deadline, settings)[:2]


def run(words, tool, deadline, more_settings=None):
    """Returns the kernels launched, what went wrong, and the output."""
    if time.monotonic() > deadline:
        return set(), "not started", ""
    checker = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no", "--print-limit", "3"]
    checker += ["--require-cuda-init", "no"]
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/output", "w+") as output:
        log = Path(folder) / "launches.log"
        log.touch()
        settings = SETTINGS | {"NONIUS_LAUNCH_LOG": str(log), "TEMP": folder}
        process = subprocess.Popen(
            words if tool == "plain" else [*checker, *words],
            env=os.environ | settings | (more_settings or {}),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            is_stopped = process.wait(deadline - time.monotonic()) is None
        except subprocess.TimeoutExpired:
            is_stopped = True
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        text = output.read()
        launched = set(re.findall(r"(\w+)_entry \d+ us on (?!Fake)", log.read_text()))
    trouble = judge(text, is_stopped, process.returncode)
    return launched, trouble or ("" if launched else f"FAILED: it launched no kernel\n{text[-500:]}"), text


def judge(text, is_stopped, status):
    if finding := FINDING.search(text):
        return "FAILED\n" + text[finding.start() :][:1200]
    if failure := re.search(r"^(\[  (ERROR|FAILED)|ERROR:)", text, re.M):
        return "FAILED\n" + text[max(failure.start() - 100, 0) :][:700]
    if is_stopped:
        return "stopped in " + "".join(re.findall(r"\[ RUN +\] (.*)", text)[-1:])
    return f"FAILED with status {status}\n{text[-500:]}" if status else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seconds", type=float, default=3600, help="for all runs together")
    parser.add_argument("--seconds-each", type=float, default=3600)
    parser.add_argument("--tools", default="memcheck,racecheck")
    parser.add_argument("--only", help="the jobs to run, in this order")
    parser.add_argument("--jobs", type=int, default=8, help="more only take turns on the GPU")
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.seconds
    tools = arguments.tools.split(",")
    build = arguments.build.resolve()
    names = arguments.only.split(",") if arguments.only else [*TOUR, *CASES]
    embedded = embedded_kernels(build)
    launched = {tool: set() for tool in tools}

    def check(job):
        tool, name = job
        start = time.monotonic()
        run_job = run_tour_stop if name in TOUR else run_test
        kernels, trouble = run_job(build, name, tool, min(deadline, start + arguments.seconds_each))
        launched[tool] |= kernels
        print(
            f"{tool} {name} ({time.monotonic() - start:.0f} s): {trouble or 'ok'}\n",
            end="",
            flush=True,
        )
        return trouble

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(arguments.jobs) as pool:
        os.chdir(folder)
        write_inputs(build / "nonius", Path(folder))
        troubles = list(pool.map(check, [(tool, name) for name in names for tool in tools]))
    missed = {tool: sorted(embedded - launched[tool]) for tool in tools}
    for tool, kernels in missed.items():
        print(f"{tool}: {len(kernels)} of {len(embedded)} kernels not launched:", *kernels)
    return any(troubles) or any(missed.values())


if __name__ == "__main__":
    sys.exit(main())
