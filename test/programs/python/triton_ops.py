"""Triton kernels, in a file of their own so that a program's lines are those of its launches."""

import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def _scale(source, target, factor, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at, mask=at < count) * factor, mask=at < count)


def scale(source, target, factor, count):
    _scale[(triton.cdiv(count, BLOCK),)](source, target, factor, count, BLOCK=BLOCK)
