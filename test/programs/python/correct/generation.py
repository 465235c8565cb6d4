# Greedy and sampled generation with a small model of random weights.
# EXPECT: none
# LAUNCHER: env HF_HUB_OFFLINE=1
import torch
from transformers import LlamaConfig, LlamaForCausalLM

torch.manual_seed(0)
config = LlamaConfig(
    vocab_size=1024,
    hidden_size=256,
    intermediate_size=512,
    num_hidden_layers=2,
    num_attention_heads=4,
    num_key_value_heads=2,
    pad_token_id=0,
)
model = LlamaForCausalLM(config).to("cuda", torch.bfloat16).eval()
prompts = torch.randint(3, 1024, (2, 16)).cuda()
mask = torch.ones_like(prompts)
outputs = [model.generate(prompts, attention_mask=mask, max_new_tokens=12, do_sample=way) for way in (False, True)]
print("checksum", *(output.sum().item() for output in outputs))
