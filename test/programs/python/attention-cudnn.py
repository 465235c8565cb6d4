# Attention reads a cache of values that a side stream is still loading.
# EXPECT: host-race
import torch
import torch.nn.attention
from program import FIXED, expect

side = torch.cuda.Stream()
query, key, value = (torch.zeros(2, 8, 256, 64, dtype=torch.bfloat16, device="cuda") for _ in range(3))
with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.CUDNN_ATTENTION):
    torch.nn.functional.scaled_dot_product_attention(query, key, value)
    torch.cuda.synchronize()

    with torch.cuda.stream(side):
        value.fill_(1)  # RACE
    if FIXED:
        torch.cuda.current_stream().wait_stream(side)
    output = torch.nn.functional.scaled_dot_product_attention(query, key, value)  # RACE
torch.cuda.synchronize()
expect(output.round(), 1)
