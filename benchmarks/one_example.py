"""A script that checks a small module against its reference, beside importing torch. Exits 1 over the target."""

import statistics
import sys

from one_op import ROUNDS, seconds

TARGET = 4
SCRIPT = """
import torch, optest
from torch import nn

class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.linear, self.norm = nn.Linear(64, 96), nn.LayerNorm(96)

    def forward(self, x):
        return nn.functional.gelu(self.norm(self.linear(x)))

class Fused(Block):
    def forward(self, x):
        linear, norm = self.linear, self.norm
        hidden = x.float() @ linear.weight.float().T + linear.bias.float()
        hidden = nn.functional.layer_norm(hidden, [96], norm.weight.float(), norm.bias.float())
        return nn.functional.gelu(hidden).to(x.dtype)

x = torch.randn(24, 64).bfloat16().requires_grad_()
optest.check(Fused().bfloat16(), reference=Block().bfloat16(), inputs=(x,), level="LEVEL")
"""


def main() -> int:
    scripts = ("import torch", *(SCRIPT.replace("LEVEL", level) for level in ("full", "quick")))
    rounds = [[seconds("-c", script) for script in scripts] for _ in range(ROUNDS)]
    peer, full, quick = map(statistics.median, zip(*rounds, strict=True))
    print("| import torch | full | ratio | quick | ratio |\n|---|---|---|---|---|")
    print(f"| {peer:.2f} s | {full:.2f} s | {full / peer:.1f} | {quick:.2f} s | {quick / peer:.1f} |")
    return full / peer > TARGET


if __name__ == "__main__":
    sys.exit(main())
