"""The kinds of array that pass between the worker's stages."""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""Height x width x 3, in BGR order, upright and with square pixels."""

Floats = NDArray[np.float32]
