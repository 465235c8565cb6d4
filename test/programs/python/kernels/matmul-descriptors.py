# A matmul that loads and stores its tiles by tensor copies.
# EXPECT: none
import torch
import triton
import triton.language as tl
from program import expect
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def multiply(a, b, c, size):
    row, column = tl.program_id(0) * 64, tl.program_id(1) * 64
    total = tl.zeros([64, 64], tl.float32)
    for start in range(0, size, 64):
        total = tl.dot(a.load([row, start]), b.load([start, column]), total)
    c.store([row, column], total.to(tl.float16))


matrices = [torch.ones(256, 256, dtype=torch.float16).cuda() for _ in range(3)]
multiply[(4, 4)](*(TensorDescriptor.from_tensor(matrix, [64, 64]) for matrix in matrices), 256, num_stages=3)
expect(matrices[2].cpu(), 256)
