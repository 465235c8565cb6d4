# Two streams update the left and right columns of a matrix, which alternate in memory.
# EXPECT: host-race
import torch
from program import FIXED, expect

side = torch.cuda.Stream()
matrix = torch.zeros(128, 128, device="cuda")
torch.cuda.synchronize()

with torch.cuda.stream(side):
    matrix[:, : 64 if FIXED else 65].add_(1)  # RACE
matrix[:, 64:].add_(1)  # RACE
torch.cuda.synchronize()
expect(matrix, 1)
