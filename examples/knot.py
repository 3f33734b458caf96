#!/usr/bin/env python3
"""Writes knot.glb beside this script: a glossy trefoil whose colour changes along its length."""

import colorsys
import json
import math
import struct
from pathlib import Path

RINGS, SIDES, THICKNESS = 192, 20, 0.48

Vector = tuple[float, ...]


def centre(turn: float) -> Vector:
    angle = math.tau * turn
    reach = 2 + math.cos(3 * angle)
    return reach * math.sin(2 * angle), reach * math.cos(2 * angle), math.sin(3 * angle)


def mix(a: Vector, a_weight: float, b: Vector, b_weight: float) -> Vector:
    return tuple(x * a_weight + y * b_weight for x, y in zip(a, b, strict=True))


def unit_cross(a: Vector, b: Vector) -> Vector:
    product = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]
    return tuple(x / math.hypot(*product) for x in product)


def ring(turn: float) -> list[tuple[Vector, Vector, Vector]]:
    """The position, normal and linear colour of each vertex around the tube."""
    along = mix(centre(turn + 1e-4), 1, centre(turn - 1e-4), -1)
    outward = unit_cross(along, (0, 0, 1))
    sideways = unit_cross(along, outward)
    color = colorsys.hsv_to_rgb((0.02 + 0.07 * math.sin(math.tau * turn)) % 1, 0.94, 0.8)
    angles = (math.tau * side / SIDES for side in range(SIDES))
    normals = (mix(outward, math.cos(angle), sideways, math.sin(angle)) for angle in angles)
    return [(mix(centre(turn), 1, normal, THICKNESS), normal, color) for normal in normals]


def glb() -> bytes:
    vertices = [vertex for step in range(RINGS) for vertex in ring(step / RINGS)]
    quad = (0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)
    indices = [
        (i + di) % RINGS * SIDES + (j + dj) % SIDES for i in range(RINGS) for j in range(SIDES) for di, dj in quad
    ]
    vertex_data = b"".join(struct.pack("<9f", *position, *normal, *color) for position, normal, color in vertices)
    data = vertex_data + struct.pack(f"<{len(indices)}H", *indices)

    axes = list(zip(*struct.iter_unpack("<9f", vertex_data), strict=True))[:3]
    vectors = {"bufferView": 0, "componentType": 5126, "count": len(vertices), "type": "VEC3"}
    primitive = {"attributes": {"POSITION": 0, "NORMAL": 1, "COLOR_0": 2}, "indices": 3, "material": 0}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "knot", "mesh": 0}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [{"name": "glaze", "pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.25}}],
        "accessors": [
            vectors | {"min": [min(axis) for axis in axes], "max": [max(axis) for axis in axes]},
            vectors | {"byteOffset": 12},
            vectors | {"byteOffset": 24},
            {"bufferView": 1, "componentType": 5123, "count": len(indices), "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(vertex_data), "byteStride": 36},
            {"buffer": 0, "byteOffset": len(vertex_data), "byteLength": len(data) - len(vertex_data)},
        ],
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


if __name__ == "__main__":
    Path(__file__).with_suffix(".glb").write_bytes(glb())
