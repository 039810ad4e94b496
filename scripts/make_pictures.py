"""Makes the manual's pictures again, from the simulator. It needs numpy, Pillow and Roboto.

Usage: make_pictures.py NONIUS [NAME]...
Each function that is marked @picture gives docs/images/NAME.jpg.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

IMAGES = Path(__file__).resolve().parents[1] / "docs/images"
WIDTH = 960
CAPTION_HEIGHT = 28
GROUND = (24, 26, 30)
INK = (225, 228, 232)
SIZE = "--size 640x512"
NO_TABLE = "then segment --model plane --threshold 0.5 --keep outliers"

Panels = dict[str, Image.Image]  # By caption.
PICTURES: dict[str, Callable[[], Panels]] = {}


def picture(make: Callable[[], Panels]) -> Callable[[], Panels]:
    PICTURES[make.__name__.replace("_", "-")] = make
    return make


def nonius(words: str) -> None:
    subprocess.run([PROGRAM, *words.split()], check=True, stdout=subprocess.DEVNULL)


def render(files: str, options: str = "") -> Image.Image:
    nonius(f"render {files} --size 640x512 -o render.png {options}")
    return Image.open("render.png").copy()


def simulated_scan(name: str, options: str = "", tools: str = "") -> str:
    """Leaves the capture in the folder `name`, and returns its cloud's file."""
    nonius(f"simulate {SIZE} {options} -o {name}")
    nonius(f"reconstruct {name} {tools} -o {name}.ply")
    return f"{name}.ply"


def casting_view(name: str, rotation: str) -> str:
    return simulated_scan(name, f"--scene casting --no-table --tilt 55 --rotate {rotation}")


def false_colour(capture: str, quantity: str) -> Image.Image:
    """From blue at the least values to red at the largest, and dark where there is none."""
    nonius(f"reconstruct {capture} --image {quantity} -o image.tif")
    values = np.array(Image.open("image.tif"))
    low, high = np.nanpercentile(values, [1, 99])
    shares = np.nan_to_num((values - low) / (high - low))
    ramp = np.array([(50, 70, 190), (40, 180, 200), (130, 215, 90), (245, 200, 60), (215, 60, 45)])
    colours = np.dstack([np.interp(shares, np.linspace(0, 1, len(ramp)), channel) for channel in ramp.T])
    colours[np.isnan(values)] = GROUND
    return Image.fromarray(colours.astype(np.uint8))


@picture
def first_scan() -> Panels:
    scan = simulated_scan("part")
    nonius(
        f"reconstruct part {NO_TABLE} then cluster --tolerance 2 --min-size 500 --keep labelled -o clean.ply"
    )
    return {
        "One of the 24 frames": Image.open("part/left/00.png"),
        "The scan": render(scan, "--zoom 1.3"),
        "Without the table": render("clean.ply", "--color depth"),
    }


@picture
def patterns() -> Panels:
    nonius("patterns --projector 640x512 --patterns gray4+16:4 -o patterns")
    frames = sorted(Path("patterns").glob("*.png"))
    captions = {"Gray code, bit 1": 0, "Bit 3": 2, "Phase, step 1 of 4": -4, "Step 2": -3}
    return {caption: Image.open(frames[index]) for caption, index in captions.items()}


@picture
def calibration() -> Panels:
    nonius(f"simulate {SIZE} --board chess:11x8:12 --poses 4 -o boards")
    frames = sorted(Path("boards/left").glob("*.png"))
    return {f"Pose {number}": Image.open(frame) for number, frame in enumerate(frames, start=1)}


@picture
def reconstruction() -> Panels:
    simulated_scan("part")
    return {name.capitalize(): false_colour("part", name) for name in ("phase", "depth", "sigma")}


@picture
def scenes() -> Panels:
    names = ("part", "spheres", "ballbar", "rods", "casting")
    return {scene: render(simulated_scan(scene, f"--scene {scene}")) for scene in names}


@picture
def exposures() -> Panels:
    Path("shiny.yaml").write_text(
        "cameras: [simulator:1, simulator:2]\n"
        "projector: {refresh_hz: 240}\n"
        "simulator: {width: 640, height: 512, glare: 20, texture: 0.97, light: 2}\n"
    )
    nonius("scan shiny.yaml --save-capture one")
    nonius("scan shiny.yaml --exposures auto --save-capture several")
    return {
        "Glare and black squares": Image.open(min(Path("one/left").iterdir())),
        "Depths from that exposure": false_colour("one", "depth"),
        "From four exposures": false_colour("several", "depth"),
    }


@picture
def neighbours() -> Panels:
    scan = simulated_scan("part", tools=NO_TABLE)
    nonius(f"cluster {scan} --tolerance 2 --min-size 500 -o clusters.ply")
    nonius(f"regions {simulated_scan('spheres', '--scene spheres')} --min-size 200 -o regions.ply")
    return {
        "normals": render(scan, "--color normal"),
        "cluster": render("clusters.ply"),
        "regions": render("regions.ply"),
    }


@picture
def tools() -> Panels:
    scan = simulated_scan("spheres", "--scene spheres")
    nonius(f"downsample {scan} --voxel 4 -o thin.ply")
    nonius(f"segment {scan} --model plane --threshold 0.5 --keep outliers -o balls.ply")
    return {
        "A scan": render(scan, "--zoom 1.3"),
        "downsample": render("thin.ply", "--zoom 1.3 --point-size 0.4"),
        "segment, without the plane": render("balls.ply"),
    }


@picture
def occupancy() -> Panels:
    scan = simulated_scan("part")
    panels = {"A scan": render(scan, "--zoom 1.3")}
    for resolution in 3, 8:
        nonius(f"map {scan} --resolution {resolution} -o map.bt")
        panels[f"Its map at {resolution} mm"] = render("map.bt", "--zoom 1.3")
    return panels


@picture
def viewer() -> Panels:
    scan = simulated_scan("part")
    options = ("--color texture", "--color depth", "--color normal", "--octree 4")
    return {option.removeprefix("--"): render(scan, f"{option} --zoom 1.15") for option in options}


@picture
def alignment() -> Panels:
    first, second = casting_view("first", "0,0,0"), casting_view("second", "0,0,60")
    nonius(f"align {first} {second} --save-poses poses.yaml")
    matrix = Path("poses.yaml").read_text().split("[")[-1].strip("]\n")
    nonius(f"transform {second} --matrix {''.join(matrix.split())} -o moved.ply")
    return {
        "Two views, 60 degrees apart": render(f"{first} {second}", "--color tint --view front"),
        "Aligned": render(f"{first} moved.ply", "--color tint --view front"),
    }


@picture
def meshing() -> Panels:
    views = [casting_view(f"view{turn}", f"0,0,{turn}") for turn in range(0, 360, 60)]
    nonius(f"fuse {' '.join(views)} --align --watertight -o solid.ply")
    nonius("mesh solid.ply --triangles 2000 -o light.stl")
    return {
        "One of six views": render(views[0], "--color tint"),
        "Fused and closed": render("solid.ply", "--color tint"),
        "In 2,000 triangles": render("light.stl", "--color tint"),
    }


@picture
def measuring() -> Panels:
    scan = casting_view("casting", "0,0,30")
    nonius("transform casting/casting.ply --scale 1.005,1,1 -o longer.ply")
    panels = {}
    for caption, design in ("Against its design", "casting/casting.ply"), ("One 0.5% longer", "longer.ply"):
        nonius(f"compare {scan} {design} --best-fit --tolerance 0.1 --range 0.4 -o map.ply")
        panels[caption] = render("map.ply", "--up z --turn 0,15")
    return panels


@picture
def verification() -> Panels:
    panels = {}
    for position in 0, 1, 3, 5:
        nonius(f"simulate {SIZE} --scene ballbar --position {position} -o bar{position}")
        panels[f"Position {position}"] = Image.open(f"bar{position}/left/00.png")
    return panels


@picture
def tracking() -> Panels:
    nonius("simulate --motion handheld --seconds 8 --size 376x240 -o walk")
    nonius("track walk -o path.tum")
    frames = sorted(Path("walk/mav0/cam0/data").iterdir())
    places = np.loadtxt("path.tum")[:, 1:3]
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    plot = Image.new("RGB", (752, 480), GROUND)
    pixels = places * (210, -210) / np.abs(places).max() + (376, 240)
    ImageDraw.Draw(plot).line(
        [tuple(pixel) for pixel in pixels], fill=(122, 172, 230), width=4, joint="curve"
    )
    return {
        "The first frame": Image.open(frames[0]),
        "4 s later": Image.open(frames[80]),
        "The path from above": plot,
    }


@picture
def turntable() -> Panels:
    Path("small.yaml").write_text(
        "cameras: [simulator:1, simulator:2]\nsimulator: {width: 480, height: 384}\n"
    )
    nonius("turntable-axis simulator --board chess:9x6:15 -o table.yaml")
    nonius("turntable small.yaml --table table.yaml --turn-over --watertight -o solid.stl")
    views = {"Stop 1": "001", "Stop 4": "004", "Turned over": "013"}
    panels = {caption: render(f"solid-views/view-{n}.ply", "--color tint") for caption, n in views.items()}
    return panels | {"All 24 views, fused": render("solid.stl", "--color tint")}


@picture
def handheld() -> Panels:
    nonius("handheld --simulate --size 480x384 --record pass -o model.ply")
    nonius("reconstruct pass/shots/0001 -o shot.ply")
    nonius("crop model.ply --min -130,-130,-200 --max 130,130,200 -o middle.ply")
    return {
        "A frame of the first shot": Image.open(min(Path("pass/shots/0001/left").iterdir())),
        "Its points": render("shot.ply", "--color tint --view front"),
        "The model after 30 s": render("middle.ply", "--color tint --up z --turn 30,20 --zoom 1.3"),
    }


def side_by_side(panels: Panels) -> Image.Image:
    first = next(iter(panels.values()))
    width = min(WIDTH // len(panels), 400)
    height = width * first.height // first.width
    strip = Image.new("RGB", (width * len(panels), height + CAPTION_HEIGHT), GROUND)
    font = ImageFont.truetype("Roboto-Regular.ttf", 15)
    for index, (caption, panel) in enumerate(panels.items()):
        strip.paste(panel.convert("RGB").resize((width - 2, height), Image.LANCZOS), (index * width + 1, 0))
        middle = ((index + 0.5) * width, height + CAPTION_HEIGHT / 2)
        ImageDraw.Draw(strip).text(middle, caption, fill=INK, font=font, anchor="mm")
    return strip


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PICTURES):
        sys.exit(f"{__doc__}The names are: {' '.join(PICTURES)}")
    PROGRAM = Path(sys.argv[1]).resolve()
    for name in sys.argv[2:] or PICTURES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            side_by_side(PICTURES[name]()).save(IMAGES / f"{name}.jpg", quality=80, optimize=True)
        print(f"Wrote docs/images/{name}.jpg", flush=True)
