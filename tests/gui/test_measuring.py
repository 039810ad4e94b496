"""The Measure panel, on a ball over a plate."""

import base64
import re
import unittest

import cv2
import numpy as np
from driver import WindowTest

PLATE_Z = 500
BALL_Z = 470
RADIUS = 15


def grid(side):
    """Two coordinates from 0 to 1 for each point, and triangles that face the scanner."""
    u, v = (axis.ravel() for axis in np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side)))
    a = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    return u, v, np.vstack([np.c_[a, a + side, a + 1], np.c_[a + 1, a + side, a + side + 1]])


def write_part(path, dent=0.0, has_filled=False):
    u, v, plate_faces = grid(21)
    plate = np.c_[100 * u - 50, 100 * v - 50, PLATE_Z + dent * (u < 0.25)]
    filled = (u > 0.8) & has_filled
    u, v, ball_faces = grid(49)
    ring = RADIUS * np.sin(np.pi * u)
    ball = np.c_[
        ring * np.cos(2 * np.pi * v), ring * np.sin(2 * np.pi * v), BALL_Z - RADIUS * np.cos(np.pi * u)
    ]
    points = np.c_[np.vstack([plate, ball]), np.r_[filled, np.zeros(len(ball))]]
    faces = np.vstack([plate_faces, ball_faces + len(plate)])
    with path.open("w") as file:
        file.write(f"ply\nformat ascii 1.0\nelement vertex {len(points)}\n")
        file.write("property float x\nproperty float y\nproperty float z\nproperty uchar filled\n")
        file.write(f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n")
        np.savetxt(file, points, "%.5f %.5f %.5f %d")
        np.savetxt(file, faces, "3 %d %d %d")


def share_of(pixels, condition):
    return condition(*np.moveaxis(pixels.astype(int), 2, 0)).mean()


def is_violet(red, green, blue):
    return (red > green + 15) & (blue > red + 25)


def is_blue(red, green, blue):
    return (blue > 2 * green) & (blue > 2 * red) & (blue > 90)


class Measuring(WindowTest):
    def test_fitting_cutting_comparing_and_reporting(self):
        write_part(self.folder / "part.ply", dent=0.5, has_filled=True)
        write_part(self.folder / "design.ply")
        studio = self.start("--device", "cpu", "part.ply")
        studio.press("1")
        studio.click("Measure")
        studio.read("No volume, as it is open")
        studio.read("Filled, not measured")
        self.assertGreater(share_of(studio.picture(), is_violet), 0.03)

        studio.click_at(studio.place("3D view"))
        studio.read(r"^Sphere 1 +Ø 30\.000")
        studio.click_at(studio.place("3D view", 0.5, 0.75))
        studio.read(r"^30\.000$")
        studio.click("Keep")
        studio.read("^1 to 2$")

        studio.click("Section", "Y")
        studio.read("1 closed, 1 open")
        slider = "Section position"
        studio.drag(studio.place(slider), studio.place(slider, 0.9))
        studio.read("0 closed, 1 open")

        studio.click("Compare", "Choose…")
        studio.click("From a file…", settles=False)
        studio.choose_file("Choose the reference", self.folder / "design.ply")
        studio.fill("Tolerance", "0,1")
        studio.click("Best fit", "Map deviations")
        studio.read(r"^96\.19% within ±0\.1")
        self.assertGreater(share_of(studio.picture(), is_blue), 0.03)

        studio.click("Report…", settles=False)
        studio.choose_file("Write the report", self.folder / "report.html")
        studio.read("^Wrote")
        self.assertGreater(share_of(studio.picture(), is_blue), 0.03)
        page = (self.folder / "report.html").read_text(encoding="utf-8")
        pictures = re.findall(r'base64,([^"]+)', page)
        self.assertEqual(len(pictures), 8)
        front = cv2.imdecode(np.frombuffer(base64.b64decode(pictures[1]), np.uint8), cv2.IMREAD_COLOR)
        self.assertGreater(share_of(front[..., ::-1], is_blue), 0.03)
        self.assertIn("96.19% of the points", page)
        self.assertRegex(page, r"Sphere 1 <span[^>]*>on part.ply</span></td><td>30\.000<")
        self.assertIn("Sphere 1 and Plane 2</td><td>30.000<", page)
        self.assertIn("Section at y", page)


if __name__ == "__main__":
    unittest.main()
