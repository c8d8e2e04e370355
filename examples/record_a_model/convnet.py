"""One training step of a small convolutional network, with its channels last in memory."""

import torch
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(
    nn.Conv2d(3, 6, 3, padding=1, bias=False),
    nn.BatchNorm2d(6),
    nn.ReLU(inplace=True),
    nn.MaxPool2d(2),
    nn.Conv2d(6, 10, 3, stride=2, groups=2),
    nn.SiLU(),
    nn.AdaptiveAvgPool2d(1),
    nn.Flatten(),
    nn.Linear(10, 4),
)
images = torch.randn(2, 3, 14, 14).to(memory_format=torch.channels_last)
loss = nn.functional.cross_entropy(model(images), torch.randint(4, (2,)))
loss.backward()
print(f"loss {loss.item():.4f}")
