#!/usr/bin/env python3
"""How the time and memory of loading grow with the triangles, in each format. Prints a Markdown table."""

import argparse
import json
import math
import struct
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

ROWS_AT_ONCE = 1 << 18

# A child's peak memory starts from its parent's, so a fresh interpreter stands between this one and Stenope.
STOPWATCH = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


@dataclass
class Mesh:
    positions: NDArray[np.float32]
    triangles: NDArray[np.uint32]


def torus(triangles: int) -> Mesh:
    """A bumpy torus with about that many triangles, and every coordinate between 0 and 1000."""
    side = round(math.sqrt(triangles / 2))
    angles = np.linspace(0, 2 * np.pi, side, endpoint=False)
    u, v = angles[:, None], angles[None, :]
    tube = 1 + 0.1 * np.sin(9 * u) * np.cos(7 * v)
    ring = 3 + tube * np.cos(v)
    positions = 500 + 100 * np.stack([ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)], -1)
    a = np.arange(side * side, dtype=np.uint32).reshape(side, side)
    b, c, d = np.roll(a, -1, 0), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 1)
    return Mesh(positions.astype(np.float32).reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))


def slices(rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
    return (rows[first : first + ROWS_AT_ONCE] for first in range(0, len(rows), ROWS_AT_ONCE))


def digits(numbers: NDArray[Any], width: int) -> NDArray[np.uint8]:
    """Each number as ASCII along a new last axis. One width for both sizes keeps the files in proportion."""
    places = [(numbers // 10**power % 10 + ord("0")).astype(np.uint8) for power in reversed(range(width))]
    return np.stack(places, -1)


def coordinates(mesh: Mesh) -> NDArray[np.uint8]:
    return np.insert(digits((mesh.positions * np.float64(1e5)).astype(np.uint32), 8), 3, ord("."), -1)


def write_rows(file: IO[bytes], template: str, words: NDArray[np.uint8]) -> None:
    """Write the template once for each row of words, with a word in place of each `@`."""
    line = np.frombuffer(template.replace("@", "@" * words.shape[-1]).encode(), np.uint8)
    for rows in slices(words):
        text = np.tile(line, (len(rows), 1))
        text[:, line == ord("@")] = rows.reshape(len(rows), -1)
        file.write(text.tobytes())


def write_faces(file: IO[bytes], template: str, mesh: Mesh, first: int = 0) -> None:
    numbers = digits(np.arange(first, first + len(mesh.positions), dtype=np.uint32), 8)
    for triangles in slices(mesh.triangles):
        write_rows(file, template, numbers[triangles])


def binary_stl(file: IO[bytes], mesh: Mesh) -> None:
    file.write(struct.pack("<80xI", len(mesh.triangles)))
    for triangles in slices(mesh.triangles):
        records = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
        records["corners"] = mesh.positions[triangles]
        file.write(records.tobytes())


def text_stl(file: IO[bytes], mesh: Mesh) -> None:
    facet = "facet normal 0 0 0\nouter loop\n" + 3 * "vertex @ @ @\n" + "endloop\nendfacet\n"
    words = coordinates(mesh)
    file.write(b"solid\n")
    for triangles in slices(mesh.triangles):
        write_rows(file, facet, words[triangles])
    file.write(b"endsolid\n")


def obj(file: IO[bytes], mesh: Mesh) -> None:
    write_rows(file, "v @ @ @\n", coordinates(mesh))
    write_faces(file, "f @ @ @\n", mesh, first=1)


def ply_header(encoding: str, mesh: Mesh) -> bytes:
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(mesh.positions)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(mesh.triangles)}\nproperty list uchar uint vertex_indices\nend_header\n"
    ).encode()


def binary_ply(file: IO[bytes], mesh: Mesh) -> None:
    faces = np.zeros(len(mesh.triangles), [("size", "u1"), ("corners", "<u4", 3)])
    faces["size"], faces["corners"] = 3, mesh.triangles
    file.writelines([ply_header("binary_little_endian", mesh), mesh.positions.tobytes(), faces.tobytes()])


def write_table(file: IO[bytes], header: bytes, mesh: Mesh) -> None:
    file.write(header)
    write_rows(file, "@ @ @\n", coordinates(mesh))
    write_faces(file, "3 @ @ @\n", mesh)


def text_ply(file: IO[bytes], mesh: Mesh) -> None:
    write_table(file, ply_header("ascii", mesh), mesh)


def off(file: IO[bytes], mesh: Mesh) -> None:
    write_table(file, f"OFF\n{len(mesh.positions)} {len(mesh.triangles)} 0\n".encode(), mesh)


def glb(file: IO[bytes], mesh: Mesh) -> None:
    split, length = mesh.positions.nbytes, mesh.positions.nbytes + mesh.triangles.nbytes
    bounds = {"min": mesh.positions.min(0).tolist(), "max": mesh.positions.max(0).tolist()}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(mesh.positions), "type": "VEC3", **bounds},
            {"bufferView": 1, "componentType": 5125, "count": mesh.triangles.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": split},
            {"buffer": 0, "byteOffset": split, "byteLength": length - split},
        ],
        "buffers": [{"byteLength": length}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + length, len(text), b"JSON") + text)
    file.writelines([struct.pack("<I4s", length, b"BIN"), mesh.positions.tobytes(), mesh.triangles.tobytes()])


def threemf(file: IO[bytes], mesh: Mesh) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(
            "_rels/.rels",
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" '
            'Target="/3D/3dmodel.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
            "</Relationships>",
        )
        with archive.open("3D/3dmodel.model", "w", force_zip64=True) as part:
            part.write(b'<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">')
            part.write(b'<resources><object id="1"><mesh><vertices>\n')
            write_rows(part, '<vertex x="@" y="@" z="@"/>\n', coordinates(mesh))
            part.write(b"</vertices><triangles>\n")
            write_faces(part, '<triangle v1="@" v2="@" v3="@"/>\n', mesh)
            part.write(b'</triangles></mesh></object></resources><build><item objectid="1"/></build></model>')


Writer = Callable[[IO[bytes], Mesh], None]
FORMATS: dict[str, Writer] = {
    "Binary STL": binary_stl,
    "Text STL": text_stl,
    "OBJ": obj,
    "Binary PLY": binary_ply,
    "Text PLY": text_ply,
    "OFF": off,
    "GLB": glb,
    "3MF": threemf,
}


def measure(stenope: str, path: Path, write: Writer, mesh: Mesh, runs: int) -> tuple[float, float]:
    """The least seconds and MiB of some runs. The first also pays for memory that the machine has not used yet."""
    figures = []
    try:
        with path.open("wb") as file:
            write(file, mesh)
        for _ in range(runs):
            command = [sys.executable, "-S", "-c", STOPWATCH, stenope, "info", "--json", str(path)]
            report, cost = subprocess.check_output(command, text=True).splitlines()
            info = json.loads(report)
            if info["triangles"] != len(mesh.triangles) or info["warnings"]:
                sys.exit(f"{write.__name__} was misread: {report}")
            figures.append([float(figure) for figure in cost.split()])
    finally:
        path.unlink(missing_ok=True)
    seconds, memory = np.min(figures, 0)
    return seconds, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stenope", help="the binary")
    parser.add_argument("folder", type=Path, help="where to keep one model at a time, of up to 3.4 GB")
    parser.add_argument("--triangles", type=int, default=2_000_000, help="in the smaller model; the other has 10 times")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=FORMATS, action="append")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    small, large = options.triangles, 10 * options.triangles
    meshes = [torus(small), torus(large)]
    print(f"| Format | Seconds, {small:,} | {large:,} | Ratio | MiB, {small:,} | {large:,} | Ratio |")
    print("|---|" + "--:|" * 6)
    for name in options.only or FORMATS:
        path = options.folder / "loading.model"
        (fast, light), (slow, heavy) = (measure(options.stenope, path, FORMATS[name], m, options.runs) for m in meshes)
        time = f"{fast:.2f} | {slow:.2f} | {slow / fast:.1f}"
        print(f"| {name} | {time} | {light:.0f} | {heavy:.0f} | {heavy / light:.1f} |", flush=True)


if __name__ == "__main__":
    main()
