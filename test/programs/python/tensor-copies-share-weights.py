# Two streams read the same weights through tensor maps, whose copies no patch sees.
# EXPECT: none
import torch
import triton_ops
from program import expect

streams = [torch.cuda.Stream() for _ in range(2)]
weights = torch.ones(1024, 64, device="cuda")
inputs = [torch.full_like(weights, 2) for _ in streams]
outputs = [torch.zeros_like(weights) for _ in streams]
torch.cuda.synchronize()

for _ in range(10):
    for stream, batch, output in zip(streams, inputs, outputs, strict=True):
        with torch.cuda.stream(stream):
            triton_ops.add_by_tensor_copies(batch, weights, output)
torch.cuda.synchronize()
expect(torch.stack(outputs), 3)
