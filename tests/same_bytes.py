"""Draws the same scenes with the command, on AArch64 under QEMU, from Python, and in wasm, and compares the files.

Usage: python same_bytes.py STENOPE AARCH64_STENOPE, with the wheel installed and bindings/web built.
"""

import json
import subprocess
import sys
from pathlib import Path

import stenope

ROOT = Path(__file__).parents[1]
SCENES = [
    ("render", ROOT / "examples/knot.glb", {"size": "96x64", "ground": "true", "edges": "true"}),
    ("render", ROOT / "examples/bearing.step", {"size": "96x64", "edges": "true"}),
    ("render", ROOT / "examples/bearing.step", {"size": "96x64", "section": "x=40%", "simplify": "20%"}),
    ("render", ROOT / "examples/box.obj", {"size": 200, "subdivide": 2, "color_by": "height"}),
    ("render", ROOT / "fuzz/seeds/ply/splats.ply", {"size": "96x64"}),
    ("render", ROOT / "fuzz/seeds/gcode/ring.gcode", {"size": "96x64"}),
    ("render", ROOT / "fuzz/seeds/vrml/shapes.wrl", {"size": "96x64"}),
    ("render", ROOT / "crates/cli/tests/manifest/inputs/cloud.ply", {"size": "96x64"}),
    ("render", ROOT / "examples/three-spheres.toml", {"size": "96x64"}),
    ("render", ROOT / "examples/island.toml", {"size": "96x64"}),
    (
        "render",
        ROOT / "examples/three-spheres.toml",
        {"size": "48x32", "mode": "trace", "samples": 8, "denoise": "true"},
    ),
    ("render", ROOT / "crates/cli/tests/manifest/inputs/moving.toml", {"size": "96x64", "time": 0.5, "bloom": 0.5}),
    (
        "render",
        ROOT / "crates/cli/tests/manifest/inputs/moving.toml",
        {"size": "24x16", "time": 0.1, "mode": "trace", "samples": 4, "shutter": 0.02},
    ),
    ("dice", None, {"seed": 5, "axes": "true", "size": 128}),
    ("dice", "d20+2d6kh1", {"seed": 5, "size": "128x64"}),
    ("draw", "mandelbrot", {"preset": "zoom2", "size": "96x64"}),
    ("draw", "noise", {"preset": "marble", "size": 64}),
    ("sim", "particles", {"size": 96, "seconds": 0.5}),
    ("sim", "cloth", {"preset": "flag", "size": 64, "points": 12, "seconds": 1}),
    ("sim", "rigid", {"preset": "pyramid", "size": 128, "seconds": 2}),
]
NODE = """
const [stenope, [verb, what, options]] = [require(process.argv[1]), JSON.parse(process.argv[2])];
const picture = verb == "render" ? stenope.render(fs.readFileSync(what), options)
  : (verb == "dice" ? stenope.dice(what, options) : stenope.draw(what, options)).picture();
process.stdout.write(picture.encode());
"""


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


def from_python(verb, what, options):
    if verb == "render":
        return stenope.render(what, **options)
    return (stenope.dice if verb == "dice" else stenope.draw)(what, **options).picture()


for verb, what, options in SCENES:
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in options.items())
    words = [verb, *filter(None, [what]), *flags, "-o", "-"]
    expected = output(sys.argv[1], *words)
    others = {
        "AArch64": output("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", sys.argv[2], *words),
        "Python": from_python(verb, what, options).encode(),
        "wasm": output("node", "-e", NODE, ROOT / "bindings/web", json.dumps([verb, what, options], default=str)),
    }
    different = [name for name, picture in others.items() if picture != expected]
    assert expected.startswith(b"\x89PNG") and not different, f"{words} differs on {different}"
print(f"{len(SCENES)} scenes have the same bytes on all four")
