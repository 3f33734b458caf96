"""Arrays as a binary PLY, so that they get the checks, repairs and look that a file would."""

import numpy as np
from numpy.typing import ArrayLike

from ._options import as_bytes


def encode(vertices: ArrayLike, faces: ArrayLike | None, colors: ArrayLike | None) -> bytes:
    points = np.ascontiguousarray(vertices, "<f8")
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"vertices must have the shape (n, 3), not {points.shape}")
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(points)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    columns = [points.view(np.uint8)]
    if colors is not None:
        levels = as_bytes(colors)
        if levels.shape[:-1] != (len(points),):
            raise ValueError("there must be one colour for each vertex")
        header += [f"property uchar {name}" for name in ("red", "green", "blue", "alpha")[: levels.shape[1]]]
        columns.append(levels)
    body = np.hstack(columns).tobytes()
    if faces is not None and (corners := np.asarray(faces)).size:
        if corners.ndim != 2 or corners.dtype.kind not in "iu" or corners.min() < 0 or corners.max() >= len(points):
            raise ValueError(f"faces must be rows of integers from 0 to {len(points) - 1}")
        header += [f"element face {len(corners)}", "property list uint uint vertex_indices"]
        body += np.insert(corners.astype("<u4"), 0, corners.shape[1], axis=1).tobytes()
    return "\n".join([*header, "end_header", ""]).encode() + body
