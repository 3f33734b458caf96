"""Model file to 512x512 PNG with f3d: thumb.py MODEL OUT.png"""

import json
import sys
import time

STAGES = "import_s", "engine_s", "load_s", "render_s", "png_s"


def main() -> None:
    model, output = sys.argv[1:]
    marks = [time.perf_counter()]
    import f3d  # The import is one of the timed stages.

    marks.append(time.perf_counter())
    f3d.Engine.autoload_plugins()
    engine = f3d.Engine.create_egl()
    engine.window.size = 512, 512
    if model.endswith(".glb"):
        engine.options["scene.camera.index"] = 0
    marks.append(time.perf_counter())
    engine.scene.add(model)
    marks.append(time.perf_counter())
    image = engine.window.render_to_image()
    marks.append(time.perf_counter())
    image.save(output)
    marks.append(time.perf_counter())
    seconds = {stage: marks[index + 1] - marks[index] for index, stage in enumerate(STAGES)}
    print(json.dumps({**seconds, "version": f3d.__version__}))


if __name__ == "__main__":
    main()
