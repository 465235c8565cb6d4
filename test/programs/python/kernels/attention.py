# Attention with a running softmax, over keys and values that come in pipelined tiles.
# EXPECT: none
import torch
import triton
import triton.language as tl
from program import expect


@triton.jit
def attend(q, k, v, out, length, WIDTH: tl.constexpr, TILE: tl.constexpr):
    head = tl.program_id(1) * length * WIDTH
    within = tl.arange(0, TILE)[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    mine = head + tl.program_id(0) * TILE * WIDTH + within
    queries = tl.load(q + mine)
    highest = tl.full([TILE], -1e9, tl.float32)
    weight = tl.zeros([TILE], tl.float32)
    total = tl.zeros([TILE, WIDTH], tl.float32)
    for start in range(0, length, TILE):
        theirs = head + start * WIDTH + within
        scores = tl.dot(queries, tl.trans(tl.load(k + theirs))) * 0.125
        raised = tl.maximum(highest, tl.max(scores, 1))
        shares = tl.exp(scores - raised[:, None])
        fading = tl.exp(highest - raised)
        weight = weight * fading + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), tl.load(v + theirs), total * fading[:, None])
        highest = raised
    tl.store(out + mine, (total / weight[:, None]).to(tl.float16))


torch.manual_seed(0)
q, k, v = torch.randn(3, 4, 256, 64).half()
out = torch.zeros_like(q).cuda()
attend[(4, 4)](q.cuda(), k.cuda(), v.cuda(), out, 256, 64, 64, num_stages=2)
wanted = torch.softmax(q.float() @ k.float().mT * 0.125, -1) @ v.float()
expect((out.cpu() - wanted).abs() < 0.01, True)
