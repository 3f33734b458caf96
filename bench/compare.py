"""How far two pictures differ, in 8-bit levels: compare.py FIRST.png SECOND.png"""

import json
import sys

import numpy as np
from numpy.typing import NDArray
from PIL import Image


def difference(first: Image.Image, second: Image.Image, block: int) -> NDArray[np.float64]:
    """Subtract the pictures after averaging each over squares of `block` pixels a side."""
    return np.asarray(first.reduce(block), np.float64) - np.asarray(second.reduce(block), np.float64)


def main() -> None:
    first, second = (Image.open(path).convert("RGB") for path in sys.argv[1:])
    fine, coarse = difference(first, second, 1), difference(first, second, 16)
    # Between two independent renders, the difference has twice the variance of either.
    variance = (fine**2).mean() / 2
    print(json.dumps({"error": abs(fine).mean(), "coarse_error": abs(coarse).mean(), "variance": variance}))


if __name__ == "__main__":
    main()
