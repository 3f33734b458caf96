"""Write the deterministic workloads: scenes.py OUT_DIR"""

import io
import json
import struct
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

NEAR, FAR = 0.1, 100.0
FULL_HD = 1920, 1080
TEXTURE_SIZE = 1024

# glTF's codes for component types and filters.
UNSIGNED_INT, FLOAT = 5125, 5126
LINEAR, LINEAR_MIPMAP_LINEAR = 9729, 9987

Array = NDArray[Any]
Json = dict[str, Any]


class Mesh(NamedTuple):
    """A row of `vertices` is a position, then optionally a normal, then optionally texture coordinates."""

    vertices: Array
    triangles: Array
    texels: Array | None = None


class Camera(NamedTuple):
    size: tuple[int, int]
    yfov: float
    pose: list[float]  # Camera to world, column by column.


def unit(vectors: Array) -> Array:
    lengths: Array = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths


def grid(columns: int, rows: int) -> tuple[Array, Array, Array]:
    """The u, v and triangles of a unit square, in bands 8 quads wide (kind to vertex caches)."""
    u, v = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    stride = columns + 1
    corner = (np.arange(rows)[:, None] * stride + np.arange(columns)).ravel()
    corner = corner[np.argsort(corner % stride // 8, kind="stable")]
    above = corner + stride
    triangles = np.stack([corner, corner + 1, above + 1, corner, above + 1, above], 1).reshape(-1, 3)
    return u.reshape(-1, 1), v.reshape(-1, 1), triangles


def face_normals(points: Array, triangles: Array) -> Array:
    first, second, third = (points[triangles[:, corner]] for corner in range(3))
    return np.cross(second - first, third - first)


def smooth(points: Array, triangles: Array, *uv: Array) -> Mesh:
    """A mesh with area-weighted normals, in the types that the files store."""
    normals = np.zeros_like(points)
    np.add.at(normals, triangles, face_normals(points, triangles)[:, None])
    return Mesh(np.hstack([points, unit(normals), *uv]).astype("<f4"), triangles.astype("<u4"))


def join(meshes: Sequence[Mesh], texels: Array | None = None) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    triangles = [mesh.triangles + int(start) for mesh, start in zip(meshes, starts, strict=True)]
    return Mesh(np.vstack([mesh.vertices for mesh in meshes]), np.vstack(triangles), texels)


def cube_faces(divisions: int) -> Iterator[Mesh]:
    """The six faces of the cube from -1 to 1, as bare positions."""
    u, v, triangles = grid(divisions, divisions)
    for axis in range(3):
        x, y, z = np.roll(np.eye(3), axis, 0)
        for sign in 1, -1:
            yield Mesh(sign * (2 * u - 1) * x + (2 * v - 1) * y + sign * z, triangles)


def blob(divisions: int) -> Mesh:
    """A closed, welded, bumpy ellipsoid of 12 * divisions^2 triangles."""
    points, triangles, _ = join(list(cube_faces(divisions)))
    side = divisions + 1
    lattice_index = np.rint((points + 1) * divisions / 2).astype(np.int64) @ [1, side, side**2]
    _, first, inverse = np.unique(lattice_index, return_index=True, return_inverse=True)
    order = np.argsort(first)
    directions = unit(np.tan(points[first[order]] * np.pi / 4))
    bumps = sum(
        amplitude * np.sin(frequency * directions + [1, 2, 3]).prod(1, keepdims=True)
        for amplitude, frequency in ((0.16, 6), (0.07, 15), (0.015, 40))
    )
    return smooth(directions * (1 + bumps) * [1.5, 1, 1], np.argsort(order)[inverse][triangles])


def bricks(color: Sequence[int], cells: int) -> Array:
    """An RGBA texture of `cells` by `cells` grainy bricks."""
    y, x = np.mgrid[:TEXTURE_SIZE, :TEXTURE_SIZE] * cells / TEXTURE_SIZE
    mortar = (y % 1 < 0.08) | ((x + np.floor(y) / 2) % 1 < 0.05)
    grain = 0.8 + 0.2 * np.random.RandomState(cells).rand(TEXTURE_SIZE, TEXTURE_SIZE)
    rgb = (np.where(mortar, 0.45, 1) * grain)[..., None] * color
    return np.dstack([rgb, np.full((TEXTURE_SIZE, TEXTURE_SIZE), 255)]).astype("u1")


def hall() -> list[Mesh]:
    """A 48 x 8 x 48 room of coarse triangles, a rough floor and 144 columns in shuffled order."""
    walls = []
    for face in cube_faces(4):
        points = face.vertices * [24, 4.5, 24] + [0, 3.5, 0]
        if points[:, 1].max() > 0:  # All but the bottom.
            walls.append(smooth(points, face.triangles[:, ::-1], points[:, np.ptp(points, axis=0) > 0] / 6))

    u, v, triangles = grid(144, 144)
    points = np.hstack([48 * u - 24, 0.15 * np.sin(70 * u) * np.sin(55 * v), 24 - 48 * v])
    floor = smooth(points, triangles, 12 * u, 12 * v)

    u, v, triangles = grid(32, 22)
    angle, radius = 2 * np.pi * u + 2.5, 0.9 + 0.1 * np.cos(8 * np.pi * v)
    shaft = np.hstack([radius * np.sin(angle), 8.4 * v - 0.3, radius * np.cos(angle)])
    columns = [
        smooth(shaft + np.array([place % 12 * 3.2 - 21, 0, place // 12 * 3 - 22]), triangles, 2 * u, 4 * v)
        for place in np.random.RandomState(1).permutation(144)
    ]
    return [
        join(columns[:72], bricks([235, 220, 185], 8)),
        join(columns[72:], bricks([150, 185, 225], 16)),
        join([floor], bricks([150, 185, 130], 4)),
        join(walls, bricks([220, 135, 110], 12)),
    ]


def look_at(size: tuple[int, int], eye: Sequence[float], target: Sequence[float], yfov_degrees: float) -> Camera:
    position = np.array(eye, float)
    back = unit(position - target)
    right = unit(np.cross([0, 1, 0], back))
    pose = np.vstack([np.stack([right, np.cross(back, right), back, position], 1), [0, 0, 0, 1]])
    return Camera(size, np.radians(yfov_degrees), pose.T.ravel().tolist())


class Glb:
    """A binary glTF file under construction. Methods that add an item return its index."""

    def __init__(self) -> None:
        self.document: Json = {kind: [] for kind in ("bufferViews", "accessors", "materials", "images", "textures")}
        self.body = bytearray()

    def add(self, kind: str, **item: object) -> int:
        self.document[kind].append(item)
        return len(self.document[kind]) - 1

    def view(self, data: bytes) -> int:
        start = len(self.body)
        self.body.extend(data + bytes(-len(data) % 4))
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data))

    def attribute(self, values: Array) -> int:
        return self.add(
            "accessors",
            bufferView=self.view(values.tobytes()),
            componentType=FLOAT,
            count=len(values),
            type=f"VEC{values.shape[1]}",
            min=values.min(0).tolist(),
            max=values.max(0).tolist(),
        )

    def texture(self, texels: Array) -> int:
        png = io.BytesIO()
        Image.fromarray(texels[..., :3]).save(png, "PNG")
        image = self.add("images", bufferView=self.view(png.getvalue()), mimeType="image/png")
        self.document["samplers"] = [{"magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR}]
        return self.add("textures", source=image, sampler=0)

    def primitive(self, mesh: Mesh) -> Json:
        vertices, triangles, texels = mesh
        attributes = {"POSITION": self.attribute(vertices[:, :3]), "NORMAL": self.attribute(vertices[:, 3:6])}
        base: Json = {"baseColorFactor": [0.8, 0.45, 0.25, 1]}
        if texels is not None:
            base = {"baseColorTexture": {"index": self.texture(texels)}}
            attributes["TEXCOORD_0"] = self.attribute(vertices[:, 6:])
        view = self.view(triangles.tobytes())
        indices = self.add(
            "accessors", bufferView=view, componentType=UNSIGNED_INT, count=triangles.size, type="SCALAR"
        )
        material = self.add("materials", pbrMetallicRoughness={**base, "metallicFactor": 0, "roughnessFactor": 0.5})
        return {"attributes": attributes, "indices": indices, "material": material}

    def encode(self) -> bytes:
        text = json.dumps({"scene": 0} | {key: value for key, value in self.document.items() if value}).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(self.body), len(text), b"JSON")
        return header + text + struct.pack("<I4s", len(self.body), b"BIN\0") + self.body


def encode_glb(meshes: Sequence[Mesh], camera: Camera) -> bytes:
    glb = Glb()
    primitives = [glb.primitive(mesh) for mesh in meshes]
    lens = {"yfov": camera.yfov, "aspectRatio": camera.size[0] / camera.size[1], "znear": NEAR, "zfar": FAR}
    glb.document.update(
        asset={"version": "2.0"},
        buffers=[{"byteLength": len(glb.body)}],
        meshes=[{"primitives": primitives}],
        cameras=[{"type": "perspective", "perspective": lens}],
        scenes=[{"nodes": [0, 1]}],
        nodes=[{"mesh": 0}, {"camera": 0, "matrix": camera.pose}],
    )
    return glb.encode()


def encode_raw(meshes: Sequence[Mesh], camera: Camera) -> bytes:
    """The same data as the GLB's, laid out for scene.h."""
    blocks = [struct.pack("<3I19f", *camera.size, len(meshes), camera.yfov, NEAR, FAR, *camera.pose)]
    for vertices, triangles, texels in meshes:
        header = struct.pack("<4I", *vertices.shape, len(triangles), 0 if texels is None else len(texels))
        blocks += [header, vertices.tobytes(), triangles.tobytes(), b"" if texels is None else texels.tobytes()]
    return b"".join(blocks)


def encode_stl(mesh: Mesh) -> bytes:
    points = mesh.vertices[:, :3]
    facets = np.zeros(len(mesh.triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("padding", "<u2")])
    facets["normal"], facets["corners"] = unit(face_normals(points, mesh.triangles)), points[mesh.triangles]
    return bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def encode_ply(mesh: Mesh) -> bytes:
    faces = np.zeros(len(mesh.triangles), [("count", "u1"), ("indices", "<u4", 3)])
    faces["count"], faces["indices"] = 3, mesh.triangles
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(mesh.vertices)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    return "\n".join(header).encode() + mesh.vertices.tobytes() + faces.tobytes()


def encode_obj(mesh: Mesh) -> bytes:
    sections = (
        ("v %.6f %.6f %.6f\n", mesh.vertices[:, :3]),
        ("vn %.4f %.4f %.4f\n", mesh.vertices[:, 3:]),
        ("f %d//%d %d//%d %d//%d\n", np.repeat(mesh.triangles + 1, 2, 1)),
    )
    return "".join(line * len(rows) % tuple(rows.ravel().tolist()) for line, rows in sections).encode()


def write_scene(stem: Path, meshes: Sequence[Mesh], camera: Camera) -> None:
    stem.with_suffix(".glb").write_bytes(encode_glb(meshes, camera))
    stem.with_suffix(".raw").write_bytes(encode_raw(meshes, camera))


def write_plain(stem: Path, mesh: Mesh) -> None:
    """Binary STL, binary PLY and OBJ; the last two with vertex normals."""
    for suffix, encode in (".stl", encode_stl), (".ply", encode_ply), (".obj", encode_obj):
        stem.with_suffix(suffix).write_bytes(encode(mesh))


def spheres() -> Json:
    """The ground, three large spheres and a jittered grid of small ones."""
    rand = np.random.RandomState(7).rand
    balls: list[Json] = [
        {"center": [0, -1000, 0], "radius": 1000, "material": "lambertian", "albedo": [0.5, 0.5, 0.5]},
        {"center": [0, 1, 0], "radius": 1, "material": "glass", "ior": 1.5},
        {"center": [-4, 1, 0], "radius": 1, "material": "lambertian", "albedo": [0.4, 0.2, 0.1]},
        {"center": [4, 1, 0], "radius": 1, "material": "metal", "albedo": [0.7, 0.6, 0.5], "fuzz": 0},
    ]
    for place in range(22 * 22):
        choice = rand()
        look: Json
        if choice < 0.8:
            look = {"material": "lambertian", "albedo": list(rand(3) * rand(3))}
        elif choice < 0.95:
            look = {"material": "metal", "albedo": list(0.5 + rand(3) / 2), "fuzz": rand() / 2}
        else:
            look = {"material": "glass", "ior": 1.5}
        center = [place % 22 - 11 + 0.9 * rand(), 0.2, place // 22 - 11 + 0.9 * rand()]
        balls.append({"center": center, "radius": 0.2, **look})
    return {
        "size": [1200, 800],
        "max_depth": 50,
        "sky": {"nadir": [1, 1, 1], "zenith": [0.5, 0.7, 1]},
        "spheres": balls,
        "camera": {
            "eye": [13, 2, 3],
            "target": [0, 0, 0],
            "yfov_degrees": 20,
            "lens_radius": 0.05,
            "focus_distance": 10,
        },
    }


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    cube = join([smooth(face.vertices, face.triangles) for face in cube_faces(1)])
    write_scene(folder / "r1", [cube], look_at((400, 400), [2.6, 2.6, 3.8], [0, -0.1, 0], 40))
    write_plain(folder / "r1", cube)
    for name, divisions in ("r2", 91), ("r3", 408):
        shape = blob(divisions)
        write_scene(folder / name, [shape], look_at(FULL_HD, [0.6, 0.8, 3.3], [0, 0, 0], 40))
        write_plain(folder / name, shape)
    write_scene(folder / "r4", hall(), look_at(FULL_HD, [-23.7, 2.5, 19.6], [-7, 2.8, -6], 45))
    (folder / "spheres.json").write_text(json.dumps(spheres(), indent=1))


if __name__ == "__main__":
    main()
