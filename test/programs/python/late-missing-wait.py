# One step in hundreds leaves out its wait, long after launches like its own were observed.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

main, side = torch.cuda.current_stream(), torch.cuda.Stream()
x, total = (torch.zeros(COUNT, device="cuda") for _ in range(2))

for step in range(400):
    side.wait_stream(main)
    with torch.cuda.stream(side):
        x.fill_(1)  # RACE
    if FIXED or step != 350:
        main.wait_stream(side)
    total.add_(x)  # RACE
torch.cuda.synchronize()
expect(total, 400)
