#!/usr/bin/env python3
"""Print a chart of the latest ratios from versus.py, as SVG. Usage: chart.py DIR"""

import json
import sys
from pathlib import Path

TITLES = {"raster": "Frames, beside llvmpipe", "thumbnail": "Thumbnails, beside f3d", "trace": "Paths, beside Mitsuba"}
LEFT, WIDTH, ROW = 90, 440, 19


def main() -> None:
    parts: dict[str, dict[str, float]] = {
        title: json.loads(Path(sys.argv[1], f"results/{part}-ratios.json").read_text())
        for part, title in TITLES.items()
    }
    scale, y, marks = WIDTH / max(max(ratios.values()) for ratios in parts.values()), 0, []
    for title, ratios in parts.items():
        y += ROW + 8
        marks.append(f'<text x="10" y="{y}" font-weight="bold">{title}: times as fast</text>')
        for name, ratio in ratios.items():
            y += ROW
            marks += [
                f'<text x="{LEFT - 8}" y="{y}" text-anchor="end">{name}</text>',
                f'<path d="M{LEFT} {y - 4}h{ratio * scale:.0f}" stroke="#4a7cb5" stroke-width="13"/>',
                f'<path d="M{LEFT} {y - 4}h{scale:.0f}" stroke="#222" stroke-width="3"/>',
                f'<text x="{LEFT + max(ratio, 1) * scale + 6:.0f}" y="{y}">{ratio:.1f}</text>',
            ]
    marks.append(f'<text x="{LEFT}" y="{y + 26}">The black line is the peer.</text>')
    size = f'width="{LEFT + WIDTH + 50}" height="{y + 40}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">')
    print(f'<rect {size} fill="white"/>', *marks, "</svg>", sep="\n")


if __name__ == "__main__":
    main()
