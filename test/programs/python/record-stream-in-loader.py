# Each batch is allocated on the upload stream, which takes its memory back while the step reads it.
# EXPECT: host-race
import torch
from program import COUNT, FIXED, expect

main, uploads = torch.cuda.current_stream(), torch.cuda.Stream()
batches = [torch.full((COUNT,), float(step)).pin_memory() for step in range(4)]
total = torch.zeros(COUNT, device="cuda")
torch.cuda.synchronize()

for source in batches:
    with torch.cuda.stream(uploads):
        batch = source.to("cuda", non_blocking=True)  # RACE
    main.wait_stream(uploads)
    if FIXED:
        batch.record_stream(main)
    total.add_(batch)  # RACE
    del batch
torch.cuda.synchronize()
expect(total, 6)
