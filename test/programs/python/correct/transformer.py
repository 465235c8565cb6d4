"""A small language model, and a training loop that uploads each batch in a side stream during the step before."""

import torch
from torch import nn
from torch.nn import functional

VOCABULARY = 4096
HEAD = 64


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.to_heads = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.from_heads = nn.Linear(width, width)
        self.mix = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, x):
        batch, length, width = x.shape
        query, key, value = self.to_heads(x).view(batch, length, 3, -1, HEAD).permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(query, key, value, is_causal=True)
        x = x + self.from_heads(attended.transpose(1, 2).reshape(batch, length, width))
        return x + self.mix(x)


class Model(nn.Module):
    def __init__(self, layers, width):
        super().__init__()
        self.embedding = nn.Embedding(VOCABULARY, width)
        self.body = nn.Sequential(*(Block(width) for _ in range(layers)), nn.LayerNorm(width))
        self.head = nn.Linear(width, VOCABULARY, bias=False)

    def forward(self, tokens):
        logits = self.head(self.body(self.embedding(tokens[:, :-1])))
        return functional.cross_entropy(logits.flatten(0, 1).float(), tokens[:, 1:].flatten())


def new_model(layers=2, width=256):
    torch.manual_seed(0)
    return Model(layers, width).to("cuda", torch.bfloat16)


def new_loader(steps=12, batch=8):
    # Attention's backward pass adds in no fixed order, unless a sequence fits one tile.
    tokens = torch.randint(VOCABULARY, (steps * batch, 65), generator=torch.Generator().manual_seed(0))
    return torch.utils.data.DataLoader(tokens, batch_size=batch, num_workers=2, pin_memory=True)


def prefetch(batches, uploads):
    main = torch.cuda.current_stream()
    current = None
    for batch in batches:
        with torch.cuda.stream(uploads):
            upcoming = batch.to("cuda", non_blocking=True)
        if current is not None:
            yield current
        main.wait_stream(uploads)
        upcoming.record_stream(main)
        current = upcoming
    yield current


def step(model, optimizer, tokens):
    optimizer.zero_grad()
    loss = model(tokens)
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    return loss.detach()


def train(model):
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3)
    losses = [step(model, optimizer, tokens) for tokens in prefetch(new_loader(), torch.cuda.Stream())]
    weights = sum(parameter.detach().double().sum() for parameter in model.parameters())
    print("checksum", torch.stack(losses).sum().item(), weights.item())
