"""Mitsuba 3 path tracing throughput: paths.py SCENE_DIR spheres|cornell|r2 VARIANT SPP OUT.png"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

Spec = dict[str, Any]


def rgb(value: Sequence[float]) -> Spec:
    return {"type": "rgb", "value": value}


def outdoors(size: Sequence[int], eye: Sequence[float], target: Sequence[float], fov: float, **lens: float) -> Spec:
    """An empty scene under the gradient sky."""
    elevation = np.linspace(1, 0, 32)[:, None, None]
    sky = np.repeat(1 + (1 - np.cos(np.pi * elevation)) / 2 * (np.array([0.5, 0.7, 1]) - 1), 16, 1)
    film = {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}}
    pose = mi.ScalarTransform4f().look_at(eye, target, [0, 1, 0])
    return {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": 50},
        "sky": {"type": "envmap", "bitmap": mi.Bitmap(sky.astype("f4"))},
        "sensor": {
            "type": "thinlens" if lens else "perspective",
            "fov": fov,
            "fov_axis": "y",
            "to_world": pose,
            "film": film,
            **lens,
        },
    }


def bsdf(ball: Spec) -> Spec:
    """Mitsuba's closest material to that of a sphere in spheres.json."""
    if ball["material"] == "lambertian":
        return {"type": "diffuse", "reflectance": rgb(ball["albedo"])}
    if ball["material"] == "glass":
        return {"type": "dielectric", "int_ior": ball["ior"], "ext_ior": 1.0}
    metal: Spec = {"type": "conductor", "specular_reflectance": rgb(ball["albedo"])}
    return metal | {"type": "roughconductor", "alpha": ball["fuzz"] / 2} if ball["fuzz"] else metal


def spheres(folder: str) -> Spec:
    data = json.loads(Path(folder, "spheres.json").read_text())
    camera = data["camera"]
    spec = outdoors(
        data["size"],
        camera["eye"],
        camera["target"],
        camera["yfov_degrees"],
        aperture_radius=camera["lens_radius"],
        focus_distance=camera["focus_distance"],
    )
    for index, ball in enumerate(data["spheres"]):
        spec[f"ball{index}"] = {
            "type": "sphere",
            "center": ball["center"],
            "radius": ball["radius"],
            "bsdf": bsdf(ball),
        }
    return spec


def blob(folder: str) -> Spec:
    spec = outdoors((1920, 1080), [0.6, 0.8, 3.3], [0, 0, 0], 40)
    material = {"type": "diffuse", "reflectance": rgb([0.8, 0.45, 0.25])}
    spec["mesh"] = {"type": "ply", "filename": f"{folder}/r2.ply", "bsdf": material}
    return spec


def cornell(_folder: str) -> Spec:
    spec: Spec = mi.cornell_box()
    spec["sensor"]["film"]["rfilter"] = {"type": "box"}
    return spec


SCENES = {"spheres": spheres, "cornell": cornell, "r2": blob}


def main() -> None:
    folder, name, variant, spp, output = sys.argv[1:]
    mi.set_variant(variant)
    scene = mi.load_dict(SCENES[name](folder))
    wall_times, cpu_times = [], []
    for seed in range(3):  # The first LLVM run compiles the kernel.
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        image = np.array(mi.render(scene, spp=int(spp), seed=seed))
        wall_times.append(time.perf_counter() - wall_start)
        cpu_times.append(time.process_time() - cpu_start)
        if seed:  # Two independent pictures give the noise.
            mi.util.write_bitmap(output.replace(".png", f"-{seed}.png"), image, write_async=False)
    megasamples = image.shape[0] * image.shape[1] * int(spp) / 1e6
    report = {
        "Msample_s": megasamples / min(wall_times),
        "per_cpu_s": megasamples / min(cpu_times),
        "render_s": min(wall_times),
        "first_s": wall_times[0],
        "version": f"{mi.__version__}, Dr.Jit {dr.__version__}",
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
