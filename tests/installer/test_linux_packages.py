"""CPack's .deb and tarball, unpacked outside the checkout; and the examples, built against them."""

import functools
import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

from driver import PROGRAM, Screen, Studio
from installed import BUILD, build_examples, check_documents, check_examples, declared_functions, run


@unittest.skipUnless(PROGRAM, "nonius-studio was not built")
class Packages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cls.folder)
        (cls.deb,) = cls.folder.glob("*.deb")
        (tarball,) = cls.folder.glob("*.tar.gz")
        cls.prefix = cls.folder / "moved"
        cls.prefix.mkdir()
        run("tar", "--extract", "--file", tarball, "--strip-components=1", "--directory", cls.prefix)
        cls.documents = cls.prefix / "share/doc/nonius"
        (cls.library,) = cls.prefix.rglob("libnonius.so.1")

    def test_the_deb_names_its_dependencies_and_its_studio_opens(self):
        depends = re.findall(r"(?:^|, )([\w.+-]+)", run("dpkg-deb", "--field", self.deb, "Depends"))
        self.assertLessEqual({"libc6", "libgomp1", "libtiff6", "libglfw3", "libgl1"}, set(depends))
        self.assertEqual([name for name in depends if "cuda" in name or name.endswith("-dev")], [])
        self.assertEqual(
            set(re.findall(r"^\S+ (\S+)", run("dpkg-deb", "--contents", self.deb), re.M)), {"root/root"}
        )

        root = self.folder / "root"
        run("dpkg-deb", "--extract", self.deb, root)
        run("desktop-file-validate", root / "usr/share/applications/nonius-studio.desktop")
        self.assertTrue((root / "usr/share/icons/hicolor/scalable/apps/nonius.svg").exists())
        screen = Screen(self.folder, 1280, 720)
        self.addCleanup(screen.close)
        studio = Studio(screen, self.folder, program=root / "usr/bin/nonius-studio")
        self.addCleanup(studio.kill)
        studio.read("Simulated scanner")
        self.assertIn(" starts\n", (self.folder / "home/studio.log").read_text())

    def test_nothing_leads_back_to_the_checkout(self):
        for file in [*self.prefix.glob("bin/*"), self.library]:
            self.assertNotRegex(run("readelf", "--dynamic", file), "RPATH|RUNPATH")
        for file in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]:
            self.assertNotRegex(file.read_text(), f"{re.escape(str(BUILD.parent))}|/usr/local|_CPack_")

    def test_the_documents_are_whole(self):
        check_documents(self, self.documents, ["Omar Cornut", "David Herberth"])

    def test_the_library_exports_its_header_and_nothing_else(self):
        exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", self.library).split()
        self.assertEqual(set(exported), declared_functions(self.prefix))

    def test_the_header_suits_old_c_and_cpp(self):
        for language, standard in [("c", "c89"), ("c++", "c++98"), ("c++", "c++20")]:
            strict = ["-pedantic", "-Wall", "-Wextra", "-Wpadded", "-Werror", "-fsyntax-only"]
            run("gcc", "-x", language, f"-std={standard}", *strict, self.prefix / "include/nonius.h")

    def test_the_c_examples_build_with_cmake_and_pkg_config_and_run(self):
        built = self.folder / "examples"
        build_examples(self.prefix, self.documents, built)
        search = os.environ | {"PKG_CONFIG_PATH": str(self.library.parent / "pkgconfig")}
        flags = run("pkg-config", "--cflags", "--libs", "nonius", env=search).split()
        rpath = f"-Wl,-rpath,{self.library.parent}"
        run("gcc", self.documents / "examples/scan.c", *flags, rpath, "-o", built / "scan-by-hand")
        start = functools.partial(run, cwd=built)
        check_examples(
            self, start, self.prefix / "bin/nonius", built / "scan-by-hand", built / "reconstruct", built
        )

    def test_the_python_example_runs(self):
        printed = run(sys.executable, self.documents / "examples/fit_sphere.py", self.library)
        self.assertIn("radius 25.000", printed)
        self.assertRegex(printed, r"200\d\d normals, of mean length 1\.000")


if __name__ == "__main__":
    unittest.main()
