# A training loop with a pinned, prefetching loader and a side stream.
# EXPECT: none
from transformer import new_model, train

train(new_model())
