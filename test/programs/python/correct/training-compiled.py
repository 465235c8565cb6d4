# The training loop, compiled to Triton kernels and replayed as CUDA graphs.
# EXPECT: none
# LAUNCHER: env TORCHINDUCTOR_DETERMINISTIC=1 TORCHINDUCTOR_COMPILE_THREADS=4
import torch
from transformer import new_model, train

model = new_model()
# Compiled, the embedding's backward pass would add in no fixed order.
model.body = torch.compile(model.body, mode="reduce-overhead")
model.register_forward_pre_hook(lambda *_: torch.compiler.cudagraph_mark_step_begin())
train(model)
