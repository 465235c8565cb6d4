"""The functions of extension.cu. The variable EXTENSION names the library that nvcc built from it."""

import os
from ctypes import CDLL, c_size_t, c_void_p

_library = CDLL(os.environ["EXTENSION"])


def double_in_place(tensor, stream):
    status = _library.double_in_place(c_void_p(tensor.data_ptr()), tensor.numel(), c_void_p(stream.cuda_stream))
    assert status == 0, f"CUDA error {status}"


def concatenate(target, first, second, stream):
    pointers = [c_void_p(tensor.data_ptr()) for tensor in (target, first, second)]
    status = _library.concatenate(*pointers, c_size_t(first.nbytes), c_void_p(stream.cuda_stream))
    assert status == 0, f"CUDA error {status}"
