# Activations go to the host in a side stream, and come back without a wait for that. Because of record_stream, the
# allocator polls the side stream meanwhile, and mostly finds it done. That is luck, and no order.
# EXPECT: host-race
import torch
from program import FIXED

model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.GELU(), torch.nn.Linear(64, 8)).cuda()
side = torch.cuda.Stream()


def pack(tensor):
    host = torch.empty(tensor.shape, pin_memory=True)
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        host.copy_(tensor, non_blocking=True)  # RACE
    tensor.record_stream(side)
    return host, side.record_event()


def unpack(packed):
    host, copied = packed
    if FIXED:
        torch.cuda.current_stream().wait_event(copied)
    return host.to("cuda", non_blocking=True)  # RACE


for _ in range(3):
    with torch.autograd.graph.saved_tensors_hooks(pack, unpack):
        loss = model(torch.ones(32, 64, device="cuda")).sum()
    loss.backward()
torch.cuda.synchronize()
