"""Draws the icon, a vernier: two rows of ticks at slightly different pitches, which meet in the middle.

Usage: make_icon.py FOLDER, which gets nonius.svg and nonius.ico.
"""

import math
import struct
import sys
import zlib
from pathlib import Path

# In units of which the side has 48. Studio's window draws the same ticks.
SIDE = 48
CORNER = 7
BLUE = (0x2B, 0x7D, 0xE0)
TICK_WIDTH, TICK_HEIGHT = 3, 16
TICKS = [(2 + 10 * i, 8) for i in range(5)] + [(4 + 9 * i, 24) for i in range(5)]
SIZES_PX = (16, 24, 32, 48, 64, 256)


def svg() -> str:
    ground = f'<rect width="{SIDE}" height="{SIDE}" rx="{CORNER}" fill="#{bytes(BLUE).hex()}"/>'
    ticks = "".join(f"M{x} {y}h{TICK_WIDTH}v{TICK_HEIGHT}h-{TICK_WIDTH}z" for x, y in TICKS)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}">'
        f'{ground}<path d="{ticks}" fill="#fff"/></svg>\n'
    )


def overlap(pixel: int, start: float, length: float) -> float:
    return max(min(pixel + 1, start + length) - max(pixel, start), 0)


def pixels(size: int) -> list[list[tuple[int, int, int, int]]]:
    """Rows of red, green, blue and alpha."""
    scale = size / SIDE
    across = [[overlap(x, left * scale, TICK_WIDTH * scale) for left, _ in TICKS] for x in range(size)]
    down = [[overlap(y, top * scale, TICK_HEIGHT * scale) for _, top in TICKS] for y in range(size)]
    into_corner = [max(abs(i + 0.5 - size / 2) - (SIDE / 2 - CORNER) * scale, 0) for i in range(size)]

    def pixel(x: int, y: int) -> tuple[int, int, int, int]:
        white = sum(a * b for a, b in zip(across[x], down[y], strict=True))
        red, green, blue = (round(level + (255 - level) * white) for level in BLUE)
        inside = CORNER * scale - math.hypot(into_corner[x], into_corner[y]) + 0.5
        return red, green, blue, round(255 * min(max(inside, 0), 1))

    return [[pixel(x, y) for x in range(size)] for y in range(size)]


def png(size: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", size, size, 8, 6, 0, 0, 0)
    rows = b"".join(b"\0" + b"".join(map(bytes, row)) for row in pixels(size))
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def bitmap(size: int) -> bytes:
    """From the bottom row up, and then an empty mask, which the stated height counts too."""
    header = struct.pack("<IiiHH24x", 40, size, 2 * size, 1, 32)
    colours = b"".join(bytes((b, g, r, a)) for row in reversed(pixels(size)) for r, g, b, a in row)
    return header + colours + bytes(4 * math.ceil(size / 32) * size)


def ico() -> bytes:
    images = [png(size) if size == 256 else bitmap(size) for size in SIZES_PX]
    directory = struct.pack("<HHH", 0, 1, len(images))
    offset = len(directory) + 16 * len(images)
    for size, image in zip(SIZES_PX, images, strict=True):
        directory += struct.pack("<BBxxHHII", size % 256, size % 256, 1, 32, len(image), offset)
        offset += len(image)
    return directory + b"".join(images)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nonius.svg").write_text(svg(), encoding="utf-8")
    (folder / "nonius.ico").write_bytes(ico())
