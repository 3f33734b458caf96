#!/usr/bin/env python3
"""Measure the peers that `setup DIR` installed; write DIR/results/PART.json and the images."""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

KIT = Path(__file__).resolve().parent
PYTHON = "env/bin/python"  # Like every relative path here, inside DIR.
RASTER_SCENES = "r1", "r2", "r3", "r4"
THUMBNAIL_MODELS = "r1.glb", "r2.glb", "r3.glb", "r3.ply", "r3.stl", "r3.obj"
MESA_BUILDS = "system", "conda"

Row = dict[str, Any]


def measure(*command: str | int | Path, threads: int = 2, env: Mapping[str, str] | None = None) -> Row:
    """Run on `threads` cores; return the process's costs and the JSON line that it printed, if any."""
    arguments = [str(word) for word in command]
    cores = sorted(os.sched_getaffinity(0))[-threads:]
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen(
            arguments,
            stdout=log,
            stderr=log,
            env={**os.environ, **(env or {})},
            preexec_fn=lambda: os.sched_setaffinity(0, cores),
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{' '.join(arguments)} failed (wait status {status}):\n{output}")
    printed = [json.loads(line) for line in output.splitlines() if line.startswith('{"')]
    return dict(*printed, wall_s=wall, cpu_s=usage.ru_utime + usage.ru_stime, rss_MiB=usage.ru_maxrss / 1024)


def fastest(runs: Sequence[Row]) -> Row:
    return min(runs, key=lambda run: run["wall_s"])


def mesa(build: str, threads: int = 2) -> dict[str, str]:
    """Environment for the system's or conda-forge's llvmpipe. With 0 workers it draws on the calling thread."""
    env = {
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "GALLIUM_DRIVER": "llvmpipe",
        "LP_NUM_THREADS": str(threads if threads > 1 else 0),
        "MESA_SHADER_CACHE_DIR": os.path.abspath("shader-cache"),
    }
    if build == "conda":
        env["__EGL_VENDOR_LIBRARY_FILENAMES"] = os.path.abspath("env/share/glvnd/egl_vendor.d/50_mesa.json")
        env["LD_LIBRARY_PATH"] = os.path.abspath("env/lib")
    return env


def llvm() -> dict[str, str]:
    """Environment in which Mitsuba finds conda-forge's LLVM."""
    return {"DRJIT_LIBLLVM_PATH": str(min(Path.cwd().glob("env/lib/libLLVM.so.*")))}


def raster() -> Iterator[Row]:
    for scene, samples, threads in itertools.product(RASTER_SCENES, (1, 4), (1, 2)):
        runs = {
            build: measure(
                "./raster",
                f"scenes/{scene}.raw",
                samples,
                f"results/{scene}-{samples}x-{build}.png",
                threads=threads,
                env=mesa(build, threads),
            )
            for build in MESA_BUILDS
        }
        times = {build: run["ms"] for build, run in runs.items()}
        best = min(times, key=times.__getitem__)
        each = {f"{build}_ms": ms for build, ms in times.items()}
        yield {"scene": scene, "samples": samples, "threads": threads, "mesa": best, **runs[best], **each}


def thumbnail() -> Iterator[Row]:
    for model in THUMBNAIL_MODELS:
        command = PYTHON, KIT / "thumb.py", f"scenes/{model}", f"results/f3d-{model}.png"
        runs = [measure(*command, env=mesa("conda")) for _ in range(2 if "r3" in model else 5)]
        yield {"peer": "f3d", "model": model, **fastest(runs)}


def trace() -> Iterator[Row]:
    for scene, spp in ("spheres", 4), ("cornell", 32), ("r2", 4):
        for variant in "scalar_rgb", "llvm_ad_rgb":
            picture = f"results/{scene}-{variant}.png"
            run = measure(PYTHON, KIT / "paths.py", "scenes", scene, variant, spp, picture, env=llvm())
            yield {"scene": scene, "variant": variant, "spp": spp, **run}


def rays() -> Iterator[Row]:
    for scene, threads in itertools.product(("r2", "r3", "r4"), (1, 2)):
        run = measure("./rays", f"scenes/{scene}.raw", threads, threads=threads)
        yield {"scene": scene, "threads": threads, **run}


# Each part's measurements, and the columns of its table.
PARTS = {
    "raster": (raster, "scene samples threads mesa ms median_ms cpu_ms submit_ms no_resolve_ms system_ms conda_ms"),
    "thumbnail": (thumbnail, "peer model wall_s cpu_s rss_MiB import_s engine_s load_s render_s png_s"),
    "trace": (trace, "scene variant spp Msample_s per_cpu_s render_s first_s rss_MiB"),
    "rays": (
        rays,
        "scene threads sah_build_ms fast_build_ms primary_Mray_s diffuse_Mray_s diffuse_per_cpu_s diffuse_hit",
    ),
}


def print_row(columns: Sequence[str], cells: Sequence[object]) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(*(text.rjust(max(len(column), 11)) for column, text in zip(columns, texts, strict=True)), flush=True)


def run_part(part: str) -> None:
    """Print the part's table as it is measured, then save it."""
    measurements, heading = PARTS[part]
    columns, load = heading.split(), os.getloadavg()[0]
    print(f"\n{part} (load average {load:.1f})")
    print_row(columns, columns)
    rows = []
    for row in measurements():
        rows.append(row)
        print_row(columns, [row.get(column, "-") for column in columns])
    print("versions:", "; ".join(sorted({row["version"] for row in rows})))
    Path(f"results/{part}.json").write_text(json.dumps({"load_average": load, "rows": rows}, indent=1))


def main() -> None:
    names = ", ".join(PARTS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dir", metavar="DIR", type=Path)
    parser.add_argument("parts", metavar="PART", nargs="*", default=list(PARTS), help=f"{names} (default: all)")
    args = parser.parse_args()
    if not (args.dir / "scenes/spheres.json").exists():
        parser.error(f"run `setup {args.dir}` first")
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()}; choose from {names}")
    os.chdir(args.dir)
    Path("results").mkdir(exist_ok=True)
    for part in args.parts:
        run_part(part)


if __name__ == "__main__":
    main()
