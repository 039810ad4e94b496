"""What every package must hold and do, once it is unpacked or installed."""

import json
import os
import re
import subprocess
from pathlib import Path

from PIL import Image

BUILD = Path(os.environ["NONIUS"]).parent
SMALL_SCANNER = """
cameras: ["simulator:1", "simulator:2"]
patterns: 40/36/33:4
simulator: {scene: spheres, width: 200, height: 160}
"""


def run(*command, **options):
    """What it prints. It must succeed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} ended with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def declared_functions(prefix):
    code = re.sub(r"/\*.*?\*/", "", (prefix / "include/nonius.h").read_text(), flags=re.DOTALL)
    return set(re.findall(r"\b(nonius_\w+)\(", code))


def check_documents(test, documents, works):
    notices = (documents / "THIRD-PARTY-NOTICES.txt").read_text()
    for words in [*works, "Apache License", "PERMISSION & CONDITIONS"]:
        test.assertTrue(words in notices, f"the notices lack {words}")
    test.assertIn("MIT License", (documents / "LICENSE.txt").read_text())
    test.assertIn("<table>", (documents / "manual/index.html").read_text())
    for page in (documents / "manual").rglob("*.html"):
        for link in re.findall(r'(?:href|src)="(?!\w+:|#)([^"#]+)', page.read_text()):
            test.assertTrue((page.parent / link).exists(), f"{page.name} links to {link}")


def build_examples(prefix, documents, folder, *options):
    strict = "-DCMAKE_C_FLAGS=-std=c99 -pedantic -Wall -Wextra -Werror"
    run(
        "cmake",
        "-GNinja",
        "-S",
        documents / "examples",
        "-B",
        folder,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        strict,
        *options,
    )
    run("cmake", "--build", folder)


def check_examples(test, start, nonius, scan, reconstruct, folder):
    """`start` runs a program in `folder`, and returns what it prints."""
    (folder / "small.yaml").write_text(SMALL_SCANNER)
    points = int(re.match(r"(\d+) points", start(scan, "small.yaml", "part.ply"))[1])
    test.assertGreater(points, 1000)
    test.assertIn(f"element vertex {points}\n".encode(), (folder / "part.ply").read_bytes()[:500])

    start(nonius, "scan", "small.yaml", "--save-capture", "capture", "-o", "from-program.ply")
    frames = [Image.open(file).tobytes() for file in sorted(folder.glob("capture/*/*.png"))]
    (folder / "frames.raw").write_bytes(b"".join(frames))
    report = json.loads(start(reconstruct, "capture", 200, 160, "frames.raw", "from-memory.ply"))
    test.assertGreater(report["points"], 20_000)
    test.assertEqual((folder / "from-memory.ply").read_bytes(), (folder / "from-program.ply").read_bytes())
