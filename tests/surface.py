"""Compares each public surface with its record in tests/surface/. STENOPE_UPDATE=1 rewrites the records.

Usage: python surface.py STENOPE, with the wheel installed and bindings/web built.
"""

import difflib
import html
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import stenope

ROOT = Path(__file__).parents[1]
KNOT = ROOT / "examples/knot.glb"
SCENE = ROOT / "crates/stenope/tests/scenes/v1/everything.toml"


def run(*words, fails=False):
    done = subprocess.run([sys.argv[1], *words], capture_output=True, text=True, check=False)
    assert bool(done.returncode) == fails, done.stderr
    return done.stdout


def command_line(*path):
    text = run(*path, "--help")
    yield re.search(r"Usage: (.*)", text)[1]
    for flag in re.findall(r"^ {2,6}((?:-\w, )?--[\w-]+(?: <.*?>|\[=<.*?>\])?)", text, re.M):
        yield " ".join(["stenope", *path, flag])
    for names in re.findall(r"\[(?:alias|aliases|possible values): (.*?)\]", " ".join(text.split())):
        yield from (" ".join(["stenope", *path, "accepts", name]) for name in names.split(", "))
    if "--list-presets" in text:
        for line in run(*path, "--list-presets").splitlines():
            yield " ".join(["stenope", *path, "--preset", line.split()[0]])
    for names in re.findall(r"Commands:\n(.*?)\n\n", text, re.S):
        for name in set(re.findall(r"^  (\w+)", names, re.M)) - {"help"}:
            yield from command_line(*path, name)


def fields(path, value):
    if isinstance(value, dict):
        return [line for key, item in value.items() for line in fields(f"{path}.{key}", item)]
    if isinstance(value, list) and value:
        return [line for item in value for line in fields(f"{path}[]", item)]
    return [f"{path}: {'number' if type(value) in (int, float) else type(value).__name__}"]


def json_output():
    with tempfile.TemporaryDirectory() as folder:
        # This seed has animations, cameras and variants, and its buffer after it.
        rigged, seed = Path(folder, "rigged.gltf"), (ROOT / "fuzz/seeds/gltf/rigged.gltf").read_bytes()
        for path, content in zip((rigged, rigged.with_name("a")), seed.split(b"\n=== a\n"), strict=True):
            path.write_bytes(content)
        small = ["-s", "16", "-o", f"{folder}/out.png"]
        commands = [
            ["info", KNOT], ["info", rigged], ["info", SCENE],
            ["render", KNOT, *small], ["bench", KNOT, *small],
            ["explain", KNOT, "--pixel", "9,9", "-s", "16"],
            ["dice", "--seed", "1", *small], ["dice", "d6"], ["draw", "tree", *small], ["ascii", small[-1]],
            *(["sim", kind, "--seconds", "0"] for kind in ("particles", "cloth", "rigid")),
        ]  # fmt: skip
        for words in commands:
            yield from fields(words[0], json.loads(run(*words, "--json")))
        yield from fields("failure", json.loads(run("bench", "missing.stl", "--json", fails=True)))
        yield from fields("presets", json.loads(run("draw", "noise", "--list-presets", "--json").splitlines()[0]))
        run("dataset", KNOT, "-o", folder, "-s", "8", "--views", "1", "--passes", "color,depth,normal,mask,albedo,id")
        yield from fields("transforms", json.loads(Path(folder, "knot.glb/transforms.json").read_text()))


def rust():
    subprocess.run(["cargo", "doc", "--quiet", "--no-deps", "-p", "stenope"], cwd=ROOT, check=True)
    for page in (ROOT / "target/doc/stenope").glob("*.*.html"):
        text = re.split('id="(?:blanket|synthetic)-implementations"', page.read_text())[0]
        for part in re.findall(
            r'<pre class="rust item-decl">(.*?)</pre>|<h[34] class="code-header">((?:pub|impl).*?)</h[34]>', text, re.S
        ):
            plain = re.sub(r"<summary.*?</summary>|<a [^>]*tooltip.*?</a>|<.*?>", "", "".join(part), flags=re.S)
            line = " ".join(html.unescape(plain).split())
            if line.startswith("#[non_exhaustive]") and ", /* private" in line:
                # No program can build such a struct or match all of it, so its private fields make no difference.
                line = line.replace(" /* private fields */", "")
            yield f"{page.stem}: {line}"


def python():
    for name in stenope.__all__:
        item = getattr(stenope, name)
        yield name + (str(inspect.signature(item)) if inspect.isfunction(item) else "")
        for key, member in vars(item).items() if inspect.isclass(item) else ():
            if not key.startswith("_"):
                is_method = inspect.isroutine(member) and callable(getattr(item, key))
                yield f"{name}.{key}" + (str(inspect.signature(getattr(item, key))) if is_method else "")
        fields = getattr(item, "__annotations__", ()) if inspect.isclass(item) else ()
        yield from (f"{name}.{field}" for field in fields if not field.startswith("_"))
    for name in ("Environment", "Model", "Scene"):
        yield f"{name}{inspect.signature(getattr(stenope, name))}"


def javascript():
    modules = "api async browser camera diagnostic engine environment labels made mesh model options picture scene"
    for name in modules.split():
        text = re.sub(r"/\*.*?\*/", "", (ROOT / f"bindings/web/dist/types/{name}.d.ts").read_text(), flags=re.S)
        yield from (
            f"{name}: {line.strip()}"
            for line in text.splitlines()
            if re.search(r"\w", line)
            and not line.startswith("import")
            and not (name == "engine" and "function" in line)
        )


changes = []
for surface in (command_line, json_output, rust, python, javascript):
    path, lines = ROOT / f"tests/surface/{surface.__name__}.txt", sorted(set(surface()))
    if os.environ.get("STENOPE_UPDATE"):
        path.write_text("\n".join(lines) + "\n")
    changes += difflib.unified_diff(path.read_text().splitlines(), lines, path.name, "now", n=0, lineterm="")
sys.exit("\n".join(changes) or 0)
