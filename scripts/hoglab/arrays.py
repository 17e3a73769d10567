"""Names for the arrays that pass between the library's parts."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

Image: TypeAlias = Array
"""uint8, (height, width) for grey or (height, width, 3) for RGB."""

Boxes: TypeAlias = Array
"""(N, 4): x, y, width, height; 0-based and half-open. Detections add their score, then class."""
