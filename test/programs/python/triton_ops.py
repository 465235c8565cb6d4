"""Triton kernels, in a file of their own so that a program's lines are those of its launches."""

import triton
import triton.language as tl
from triton.tools.tensor_descriptor import TensorDescriptor

BLOCK = 1024


@triton.jit
def _scale(source, target, factor, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.load(source + at, mask=at < count) * factor, mask=at < count)


def scale(source, target, factor, count):
    _scale[(triton.cdiv(count, BLOCK),)](source, target, factor, count, BLOCK=BLOCK)


@triton.jit
def _add_tiles(one, other, target, TILE: tl.constexpr):
    at = [tl.program_id(0) * TILE, 0]
    target.store(at, one.load(at) + other.load(at))


def add_by_tensor_copies(one, other, target):
    """Of matrices whose rows are one tile wide."""
    rows, tile = target.shape
    _add_tiles[(rows // tile,)](*(TensorDescriptor.from_tensor(it, [tile, tile]) for it in (one, other, target)), tile)
