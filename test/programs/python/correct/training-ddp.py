# The training loop under DistributedDataParallel, on one rank.
# EXPECT: none
import torch
from one_rank import process_group
from transformer import new_model, train

with process_group():
    train(torch.nn.parallel.DistributedDataParallel(new_model(), device_ids=[0], bucket_cap_mb=1))
