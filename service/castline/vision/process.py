"""Two settings of the whole process that make video cheaper to work on."""

import ctypes
import platform
from functools import cache

import cv2

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3
_MEGABYTE = 2**20


@cache
def prepare_for_video() -> None:
    cv2.setNumThreads(1)  # Its threads would spin between small jobs, on the cores that the other stages need.
    if platform.libc_ver()[0] == "glibc":
        _keep_freed_memory()


def _keep_freed_memory() -> None:
    """Otherwise each picture's memory goes back to the kernel, and the next one faults it in again, page by page."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(_M_MMAP_THRESHOLD, 32 * _MEGABYTE)
    mallopt(_M_TRIM_THRESHOLD, 64 * _MEGABYTE)
    mallopt(_M_TOP_PAD, 64 * _MEGABYTE)
