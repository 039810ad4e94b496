"""Gathers the licences of others' work that is built into Nonius, from the packages that supplied it."""

import argparse
import re
from pathlib import Path

DOCUMENTS = Path("/usr/share/doc")
COMMON_LICENCES = Path("/usr/share/common-licenses")

# By the part of the build that holds it: the work, and the Debian package that carries its licence. On Linux,
# the libraries under "windows" are the system's, and are not shipped.
WORKS = {
    "core": {"glad": "python3-glad"},
    "studio": {
        "Dear ImGui": "libimgui-dev",
        "stb": "libstb-dev",
        "Roboto": "fonts-roboto-unhinted",
        "Font Awesome": "fonts-font-awesome",
    },
    "windows": {
        "cJSON": "libcjson-dev",
        "Expat": "libexpat1-dev",
        "GLFW": "libglfw3-dev",
        "libdeflate": "libdeflate-dev",
        "libjpeg-turbo, based in part on the work of the Independent JPEG Group": "libjpeg62-turbo-dev",
        "LibLZF": "liblzf-dev",
        "libpng": "libpng-dev",
        "LibTIFF": "libtiff-dev",
        "LibYAML": "libyaml-dev",
        "zlib": "libz-mingw-w64-dev",
        "The MinGW-w64 runtime and winpthreads": "mingw-w64-common",
        "libgcc, libgomp and libstdc++, under the GCC Runtime Library Exception": "gcc-mingw-w64-base",
        "NSIS, in the installer": "nsis-common",
    },
}
INTRODUCTION = """\
Nonius holds the work of others, under the terms below. Each text is that of the package which supplied
the work, so it also names files that Nonius does not hold, such as tests and Debian's own packaging.
Licences that a text refers to under /usr/share/common-licenses follow in full at the end.
"""


def cub_licence(nvcc: Path) -> str:
    """The toolkit has it only as the comment that opens each header."""
    header = next(nvcc.resolve().parents[1].glob("include/**/cub/block/block_scan.cuh"))
    return header.read_text(encoding="utf-8").partition("#pragma once")[0].partition("//!")[0]


def notices(parts: list[str], nvcc: Path | None) -> str:
    texts = {
        work: (DOCUMENTS / package / "copyright").read_text(encoding="utf-8")
        for part in parts
        for work, package in WORKS[part].items()
    }
    if nvcc:
        texts["CUB, in the CUDA kernels"] = cub_licence(nvcc)
    named = re.findall(r"common-licenses/([\w.-]*\w)", "".join(texts.values()))
    for name in sorted(set(named)):
        texts[f"The licence {name}"] = (COMMON_LICENCES / name).read_text(encoding="utf-8")
    contents = "".join(f"  {title}\n" for title in texts)
    sections = (f"{'=' * 100}\n{title}\n{'=' * 100}\n\n{text}" for title, text in texts.items())
    return "\n".join([INTRODUCTION, contents, *sections])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("parts", nargs="+", choices=WORKS)
    parser.add_argument("--nvcc", type=Path, help="of a build that has kernels")
    options = parser.parse_args()
    options.output.write_text(notices(options.parts, options.nvcc), encoding="utf-8")
