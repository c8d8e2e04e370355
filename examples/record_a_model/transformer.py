"""One training step of a small transformer language model."""

import torch
from torch import Tensor, nn

VOCABULARY, WIDTH, LENGTH, BATCH = 50, 24, 11, 3


class LanguageModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.tokens = nn.Embedding(VOCABULARY, WIDTH)
        self.positions = nn.Parameter(torch.zeros(LENGTH, WIDTH))
        self.layer = nn.TransformerEncoderLayer(WIDTH, 2, 40, dropout=0.0, activation="gelu", batch_first=True)
        self.head = nn.Linear(WIDTH, VOCABULARY)

    def forward(self, tokens: Tensor) -> Tensor:
        mask = nn.Transformer.generate_square_subsequent_mask(LENGTH)
        return self.head(self.layer(self.tokens(tokens) + self.positions, mask, is_causal=True))


torch.manual_seed(0)
text = torch.randint(VOCABULARY, (BATCH, LENGTH + 1))
logits = LanguageModel()(text[:, :-1])
loss = nn.functional.cross_entropy(logits.flatten(0, 1), text[:, 1:].flatten())
loss.backward()
print(f"loss {loss.item():.4f}")
