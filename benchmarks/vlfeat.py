"""VLFeat's dense SIFT and Fisher vectors through ctypes (Debian: libvlfeat-dev), as a peer."""

import ctypes
from ctypes.util import find_library
from functools import cache

import numpy as np

from hoglab.arrays import Array

FLOAT, IMPROVED = 1, 3
"""`VL_TYPE_FLOAT` and `VL_FISHER_FLAG_IMPROVED`."""


class DenseSiftFilter(ctypes.Structure):
    """The start of `VlDsiftFilter`, whose accessors are inline and so not in the library."""

    _fields_ = (
        ("geometry", ctypes.c_int * 13),
        ("flat_window", ctypes.c_int),
        ("window_size", ctypes.c_double),
        ("count", ctypes.c_int),
        ("length", ctypes.c_int),
        ("frames", ctypes.POINTER(ctypes.c_double)),
        ("descriptors", ctypes.POINTER(ctypes.c_float)),
    )


def is_installed() -> bool:
    return find_library("vl") is not None


@cache
def library() -> ctypes.CDLL:
    vl = ctypes.CDLL(find_library("vl"))
    vl.vl_dsift_new_basic.restype = ctypes.POINTER(DenseSiftFilter)
    return vl


def dense_sift(grey: Array, step: int, bin_size: int, flat: bool = True) -> tuple[Array, Array]:
    """Descriptors (N, 128), and their centres (N, 2) in pixels."""
    pixels = np.ascontiguousarray(grey, np.float32)
    pointer = library().vl_dsift_new_basic(pixels.shape[1], pixels.shape[0], step, bin_size)
    sift = pointer.contents
    sift.flat_window = flat
    library().vl_dsift_process(pointer, pixels.ctypes)
    values = np.ctypeslib.as_array(sift.descriptors, (sift.count, sift.length)).copy()
    centres = np.ctypeslib.as_array(sift.frames, (sift.count, 4))[:, :2].copy()
    library().vl_dsift_delete(pointer)
    return values, centres


def fisher_vector(points: Array, weights: Array, means: Array, variances: Array) -> Array:
    """The improved Fisher vector, from contiguous float32 arrays."""
    vector = np.empty(2 * means.size, np.float32)
    gaussians, width = map(ctypes.c_uint64, means.shape)
    mixture = means.ctypes, width, gaussians, variances.ctypes, weights.ctypes
    count = ctypes.c_uint64(len(points))
    library().vl_fisher_encode(vector.ctypes, FLOAT, *mixture, points.ctypes, count, IMPROVED)
    return vector
