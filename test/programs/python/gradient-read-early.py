# A side stream reads a gradient that the backward pass, on autograd's own thread, may still be adding to.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

side = torch.cuda.Stream()
weight = torch.ones(COUNT, device="cuda", requires_grad=True)
weight.grad = torch.zeros_like(weight)
bucket = torch.zeros(COUNT, device="cuda")
loss = (weight * 3).sum()
torch.cuda.synchronize()

loss.backward()  # RACE
if FIXED:
    side.wait_stream(torch.cuda.current_stream())
with torch.cuda.stream(side):
    torch.mul(weight.grad, 2, out=bucket)  # RACE
torch.cuda.synchronize()
expect(bucket, 6)
