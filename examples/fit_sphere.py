"""Gives Nonius a numpy array, has it find a sphere among clutter, and reads the sphere's normals back.

Usage: fit_sphere.py [LIBRARY], where LIBRARY is the path of libnonius.so.1 or nonius.dll.
"""

import ctypes
import json
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_float, c_int32, c_uint32, c_void_p, sizeof

import numpy as np

DEVICE_AUTO = 0
MEMORY_HOST = 0


class CloudInfo(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_uint32),
        ("point_count", c_uint32),
        ("width", c_uint32),
        ("height", c_uint32),
        ("column_count", c_uint32),
        ("triangle_count", c_uint32),
        ("origin", c_double * 3),
        ("cloud_from_sensor", c_double * 16),
    ]


class Column(ctypes.Structure):
    _fields_ = [
        ("struct_size", c_uint32),
        ("type", c_int32),
        ("components", c_uint32),
        ("memory", c_int32),
        ("data", c_void_p),
    ]


default_library = "nonius.dll" if sys.platform == "win32" else "libnonius.so.1"
nonius = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else default_library)
nonius.nonius_last_error.restype = c_char_p
nonius.nonius_context_report.restype = c_char_p


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(nonius.nonius_last_error().decode())


def run(context: c_void_p, cloud: c_void_p, *words: str) -> c_void_p:
    line = (c_char_p * (len(words) + 1))(*(word.encode() for word in words), None)
    result = c_void_p()
    check(nonius.nonius_run(context, line, byref(cloud), 1, byref(result)))
    return result


def main() -> None:
    random = np.random.default_rng(1)
    directions = random.normal(size=(20_000, 3))
    ball = 25 * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    points = np.vstack([ball, random.uniform(-60, 60, size=(2_000, 3))]).astype(np.float32)

    context, cloud = c_void_p(), c_void_p()
    check(nonius.nonius_context_create(DEVICE_AUTO, byref(context)))
    info = CloudInfo(struct_size=sizeof(CloudInfo), point_count=len(points))
    check(nonius.nonius_cloud_create(context, byref(info), c_void_p(points.ctypes.data), byref(cloud)))

    find_sphere = ("segment", "--model", "sphere", "--threshold", "0.05", "--keep", "inliers")
    sphere = run(context, cloud, *find_sphere, "then", "normals", "--neighbors", "12")
    report = json.loads(nonius.nonius_context_report(context))
    print(f"A sphere of radius {report['coefficients'][3]:.3f}, found on the {report['device']}")

    # The array is a view of the cloud's memory: copy it if it must outlive the cloud.
    column = Column(struct_size=sizeof(Column))
    check(nonius.nonius_cloud_get_info(sphere, byref(info)))
    check(nonius.nonius_cloud_get_column(sphere, b"normal", MEMORY_HOST, byref(column)))
    shape = (info.point_count, column.components)
    normals = np.ctypeslib.as_array(ctypes.cast(column.data, POINTER(c_float)), shape)
    print(f"{len(normals)} normals, of mean length {np.linalg.norm(normals, axis=1).mean():.3f}")

    nonius.nonius_cloud_destroy(sphere)
    nonius.nonius_cloud_destroy(cloud)
    nonius.nonius_context_destroy(context)


if __name__ == "__main__":
    main()
