"""The installer and the portable zip, in a Wine prefix that is made for them."""

import functools
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

from driver import LAUNCHER, ROOT, Screen, Studio, native, read_ply
from installed import BUILD, build_examples, check_documents, check_examples, declared_functions, run

SETUP = BUILD / "nonius-setup.exe"
CAPTURE = Path(os.environ["NONIUS_DATA"], "scans/gray-mono-eye")
UNINSTALL_KEY = r"Software\Microsoft\Windows\CurrentVersion\Uninstall\Nonius"
EXIT_FAILED, EXIT_IN_USE = 2, 3
# Longer than the strings of NSIS, even of its large build.
LONG_PATH = ";".join(rf"%USERPROFILE%\tools {i}\bin" for i in range(400)) + ";"
WINDOWS_DLLS = set("advapi32 gdi32 kernel32 msvcrt ole32 shell32 user32".split())

# Without a C runtime, as none of Microsoft's is at hand.
MSVC_CALLER = """
#include <nonius.h>
extern "C" int _fltused = 0;
static int work() {
    static NoniusCloudInfo given = {sizeof given, 2}, info = {sizeof info};
    static const float positions[] = {1, 2, 3, 4, 5, 6};
    static const char *const words[] = {"transform", "--scale", "7", nullptr};
    static NoniusColumn column = {sizeof column};
    NoniusContext *context;
    NoniusCloud *cloud, *scaled;
    if (nonius_context_create(NONIUS_DEVICE_CPU, &context) ||
        nonius_cloud_create(context, &given, positions, &cloud) ||
        nonius_run(context, words, &cloud, 1, &scaled) || nonius_cloud_get_info(scaled, &info) ||
        nonius_cloud_get_column(scaled, "position", NONIUS_MEMORY_HOST, &column)) {
        return 1;
    }
    const int last = (int)((const float *)column.data)[3 * info.point_count - 1];
    nonius_cloud_destroy(scaled);
    nonius_cloud_destroy(cloud);
    nonius_context_destroy(context);
    return last;
}
extern "C" void ExitProcess(int status);
extern "C" void start() { ExitProcess(work()); }
"""


def files_below(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@unittest.skipUnless(SETUP.exists(), "there is no installer; scripts/build-windows makes it")
class Packages(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.screen = Screen(cls.folder, 1280, 720)
        cls.addClassCleanup(cls.screen.close)
        prefix = cls.folder / "wine"
        os.environ.update(
            NONIUS_WINE_PREFIX=str(prefix), NONIUS_WINE_DISPLAY=cls.screen.name, WINEPREFIX=str(prefix)
        )
        cls.addClassCleanup(subprocess.run, ["wineserver", "--wait"], check=False)
        cls.addClassCleanup(subprocess.run, ["wineserver", "--kill"], check=False)
        run(*LAUNCHER, "cmd", "/c", "exit")
        (cls.profile,) = (user for user in prefix.glob("drive_c/users/*") if user.name != "Public")

        with zipfile.ZipFile(BUILD / "nonius-portable.zip") as portable:
            portable.extractall(cls.folder / "portable")
        (cls.portable,) = (cls.folder / "portable").iterdir()

    def status_of(self, *command):
        return subprocess.run([*LAUNCHER, *map(str, command)], cwd=self.folder, check=False).returncode

    def registry(self, key):
        """Its values and those of the keys below it, as lines."""
        query = [*LAUNCHER, "reg", "query", rf"HKCU\{key}", "/s"]
        return subprocess.run(query, capture_output=True, text=True, errors="replace", check=False).stdout

    def test_the_programs_need_only_windows_and_carry_their_resources(self):
        for name, subsystem, exports in [
            ("nonius.exe", "Windows CUI", set()),
            ("nonius-studio.exe", "Windows GUI", {"NvOptimusEnablement"}),
            ("nonius.dll", "Windows CUI", declared_functions(self.portable)),
        ]:
            with self.subTest(name):
                file = self.portable / "bin" / name
                headers = run("x86_64-w64-mingw32-objdump", "--private-headers", file)
                self.assertLessEqual(set(re.findall(r"dll name: (\S+)\.dll", headers.lower())), WINDOWS_DLLS)
                self.assertIn(f"({subsystem})", headers)
                self.assertEqual(set(re.findall(r"^\t\[ *\d+\] (\w+)$", headers, re.M)), exports)
                content = file.read_bytes()
                self.assertTrue(f"OriginalFilename\0{name}".encode("utf-16-le") in content)
                for setting in [
                    b">PerMonitorV2",
                    b">true</longPathAware>",
                    b">UTF-8</activeCodePage>",
                    b'"asInvoker"',
                ]:
                    self.assertEqual(setting in content, name.endswith(".exe"), setting)
        self.assertTrue(b'level="asInvoker"' in SETUP.read_bytes())

    def test_the_documents_are_whole(self):
        works = [
            "Omar Cornut",
            "Independent JPEG Group",
            "Sam Leffler",
            "GCC RUNTIME LIBRARY EXCEPTION",
            "Lockless",
        ]
        check_documents(self, self.portable / "doc", works)

    def test_the_examples_build_with_mingw_and_run(self):
        built = self.folder / "examples"
        cross = ["-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc-posix"]
        build_examples(self.portable, self.portable / "doc", built, *cross)
        shutil.copy(self.portable / "bin/nonius.dll", built)
        start = functools.partial(run, *LAUNCHER, cwd=built)
        check_examples(self, start, self.portable / "bin/nonius.exe", "scan.exe", "reconstruct.exe", built)

    def test_a_caller_with_the_abi_and_the_linker_flags_of_msvc_runs(self):
        built = self.folder / "msvc"
        built.mkdir()
        shutil.copy(self.portable / "bin/nonius.dll", built)
        (built / "caller.cpp").write_text(MSVC_CALLER)
        target = ["--target=x86_64-pc-windows-msvc", "-ffreestanding", f"-I{self.portable}/include"]
        run("clang", *target, "-c", "caller.cpp", "-o", "caller.obj", cwd=built)
        (built / "system.def").write_text("LIBRARY kernel32.dll\nEXPORTS\nExitProcess\n")
        run("llvm-dlltool", "-m", "i386:x86-64", "-d", "system.def", "-l", "system.lib", cwd=built)
        link = ["/entry:start", "/subsystem:console", "/nodefaultlib", "/opt:ref", "/stack:1048576"]
        run("lld-link", *link, "caller.obj", "system.lib", self.portable / "lib/nonius.lib", cwd=built)
        self.assertEqual(self.status_of(built / "caller.exe"), 42)

    def install_earlier_version(self, place):
        tree = self.folder / "earlier"
        (tree / "bin/plugins").mkdir(parents=True)
        (tree / "bin/plugins/obsolete.txt").write_text("gone in the next version")
        (tree / "bin/nonius.exe").write_text("an earlier program")
        setup = self.folder / "earlier-setup.exe"
        quick = os.environ | {"NONIUS_QUICK_PACKAGES": "1"}
        run(ROOT / "installer/windows/make-setup", BUILD, tree, "0.0.1", setup, env=quick)
        self.assertEqual(self.status_of(setup, "/S", "/PATH=perhaps"), EXIT_FAILED)
        self.assertFalse(place.exists())
        self.assertEqual(self.status_of(setup, "/S", "/PATH=yes"), 0)
        self.assertTrue((place / "bin/plugins/obsolete.txt").exists())

    def scan_and_save(self, place, project):
        """While Studio runs, neither Setup nor the uninstaller touches anything."""
        studio = Studio(self.screen, self.folder, program=place / "bin/nonius-studio.exe", NONIUS_HOME="")
        self.addCleanup(studio.kill)
        studio.focus()
        studio.settle()
        studio.press("F5")
        points = studio.read_count("points, simulated")
        self.assertGreater(points, 300_000)
        before = files_below(place)
        self.assertEqual(self.status_of(SETUP, "/S"), EXIT_IN_USE)
        self.assertEqual(self.status_of(place / "uninstall.exe", "/S", f"_?={self.on_c(place)}"), EXIT_IN_USE)
        self.assertEqual(files_below(place), before)
        studio.use_file("ctrl+s", "Save the project", project.with_suffix(""), "Saved")
        studio.xdotool("key", "ctrl+q")
        self.assertEqual(studio.wait_for_exit(), 0)

    def on_c(self, path):
        return "C:\\" + "\\".join(path.relative_to(self.profile.parents[1]).parts)

    def assert_registered(self, place):
        self.assertIn(
            f"REG_EXPAND_SZ    {LONG_PATH};{self.on_c(place / 'bin')}\n", self.registry("Environment")
        )
        self.assertIn(
            self.on_c(place / "bin/nonius-studio.exe"), self.registry(r"Software\Classes\Nonius.Scan")
        )
        self.assertRegex(self.registry(r"Software\Classes\.ply"), r"(?s)Nonius\.Scan.*Other\.Viewer")
        self.assertRegex(self.registry(UNINSTALL_KEY), r"DisplayVersion +REG_SZ +(?!0\.0\.1)\d")
        shortcuts = {path.name for path in self.profile.rglob("Nonius*.lnk")}
        self.assertEqual(shortcuts, {"Nonius Studio.lnk", "Nonius Manual.lnk"})

    def test_install_scan_upgrade_and_uninstall(self):
        place = self.profile / "AppData/Local/Programs/Nonius"
        home = self.profile / "AppData/Local/Nonius"
        run(
            *LAUNCHER, "reg", "add", r"HKCU\Environment", "/v", "Path", "/t", "REG_EXPAND_SZ", "/d", LONG_PATH
        )
        run(*LAUNCHER, "reg", "add", r"HKCU\Software\Classes\.ply\OpenWithProgids", "/v", "Other.Viewer")
        before = [self.registry(key) for key in ("Environment", r"Software\Classes")]

        self.install_earlier_version(place)
        self.assertEqual(self.status_of(SETUP, "/S"), 0)
        self.assertEqual(files_below(place), files_below(self.portable) | {"uninstall.exe"})
        self.assert_registered(place)

        project = place / "doc/my part.nonius"  # The worst place that a user could keep it in.
        self.scan_and_save(place, self.folder / project.name)
        (self.folder / project.name).rename(project)
        self.assertRegex((home / "studio.log").read_text(), r"(?s) starts\n.*Saved .* ends\n$")
        self.assertTrue((home / "crashes").is_dir())
        own = [home / "preferences.json", *(project / name for name in files_below(project))]
        saved = [file.read_bytes() for file in own]

        self.assertEqual(self.status_of(SETUP, "/S"), 0)
        self.assert_registered(place)
        self.assertEqual([file.read_bytes() for file in own], saved)

        self.assertEqual(self.status_of(place / "uninstall.exe", "/S"), 0)
        subprocess.run(["wineserver", "--wait"], check=True)  # It goes on as a copy of itself.
        self.assertEqual([file.read_bytes() for file in own], saved)
        self.assertEqual(files_below(place), {f"doc/{project.name}/{name}" for name in files_below(project)})
        self.assertEqual([self.registry(key) for key in ("Environment", r"Software\Classes")], before)
        self.assertNotIn("DisplayName", self.registry(UNINSTALL_KEY))
        self.assertEqual(list(self.profile.rglob("Nonius*.lnk")), [])

    def test_a_real_capture_is_reconstructed_where_paths_have_spaces_and_chinese(self):
        if not CAPTURE.exists() and not os.environ.get("CI"):
            self.skipTest("no real data")
        place = self.folder / "程序 (x64)" / "Nonius 扫描"
        # Setup takes the rest of its command line for the folder, so that is not quoted.
        self.assertEqual(self.status_of(SETUP, "/S", "/ASSOCIATE=no", *f"/D={native(place)}".split(" ")), 0)
        self.addCleanup(self.status_of, place / "uninstall.exe", "/S", *f"_?={native(place)}".split(" "))
        self.assertNotIn("nonius-studio", self.registry(r"Software\Classes"))
        self.assertNotIn("Nonius", self.registry("Environment"))

        capture = self.folder / "我的 扫描" / "眼睛 1"
        shutil.copytree(CAPTURE, capture, copy_function=shutil.copyfile)
        cloud = capture.parent / "结果 1.ply"
        command = [place / "bin/nonius.exe", "reconstruct", native(capture), "-o", native(cloud), "--json"]
        points = json.loads(run(*LAUNCHER, *command))["points"]
        self.assertGreater(points, 190_000)
        depths = read_ply(cloud)["z"]
        self.assertEqual(len(depths), points)
        self.assertGreater(((depths > 690) & (depths < 780)).mean(), 0.99)


if __name__ == "__main__":
    unittest.main()
