#!/usr/bin/env python3
"""Run exported shaders on Mesa's OpenGL and compare them with Stenope's own pictures: shadertoy.py STENOPE."""

import math
import subprocess
import sys
import tempfile
from pathlib import Path

import moderngl
import numpy as np
from PIL import Image

WIDTH, HEIGHT = 240, 180
SCENE = """version = 1
objects = [
  { type = "box", size = [2, 1, 1], transform = [{ rotate = [20, 10, 0] }] },
  { type = "box", size = 0.8, center = [0.5, 0.6, 0.5], transform = [{ mirror = "x" }] },
]
"""
# What Shadertoy puts around a shader.
HEAD = """#version 300 es
precision highp float;
uniform vec3 iResolution;
uniform float iTime;
uniform sampler2D iChannel0, iChannel1, iChannel2;
out vec4 color;
"""
TAIL = "void main() { mainImage(color, gl_FragCoord.xy); }"
WHOLE_SCREEN = """#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }
"""


def run_shader(context, source, time):
    program = context.program(vertex_shader=WHOLE_SCREEN, fragment_shader=HEAD + source + TAIL)
    program["iResolution"], program["iTime"] = (WIDTH, HEIGHT, 1), time
    for axis in range(3):
        context.texture((2, 2), 4, bytes(255 * (channel in (axis, 3)) for channel in range(4)) * 4).use(axis)
        program[f"iChannel{axis}"] = axis
    frame = context.simple_framebuffer((WIDTH, HEIGHT))
    frame.use()
    context.vertex_array(program, []).render(vertices=3)
    return np.frombuffer(frame.read(components=4), "u1").reshape(HEIGHT, WIDTH, 4)[::-1].astype(int)


def check(stenope, context, folder, camera, quarter):
    def render(name, *options):
        command = [stenope, "render", folder / "scene.toml", "-s", f"{WIDTH}x{HEIGHT}", "-o", folder / name]
        subprocess.run([*command, *camera, *options], check=True)

    render("scene.glsl")
    render("{frame}.png", "--shading", "normals", "--samples", "1", *(["--turntable", "4"] if quarter else []))
    theirs = run_shader(context, (folder / "scene.glsl").read_text(), quarter * math.pi / 2 / 0.93)
    ours = np.asarray(Image.open(folder / f"{quarter:04}.png")).astype(int)
    covered = ours[..., 3] > 0
    assert covered.mean() > 0.1, "the picture is nearly empty"
    assert (covered != (theirs[..., 3] > 0)).sum() < 10, "the outlines differ"
    # Each channel has its own colour, so this checks the depth test too.
    axes = abs(ours[..., :3] - 127.5).argmax(-1)
    assert (axes != theirs[..., :3].argmax(-1))[covered].mean() < 0.003, "faces have the wrong channel"


def main():
    context = moderngl.create_context(standalone=True, backend="egl")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scene.toml").write_text(SCENE)
        for camera, quarter in ([], 0), (["--ortho"], 0), (["--eye", "3,2,4", "--fov", "35"], 1):
            check(sys.argv[1], context, folder, camera, quarter)
    print(f"The shaders match, on {context.info['GL_RENDERER']}")


if __name__ == "__main__":
    main()
