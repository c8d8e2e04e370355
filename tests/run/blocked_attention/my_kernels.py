"""Blocked attention in torch that rounds its probabilities to 16 bits."""

import torch

BLOCK = 128


def _blocks(q, k, v, lengths, causal):
    rows = torch.arange(q.shape[2], device=q.device)
    k, v = (each.repeat_interleave(q.shape[1] // max(k.shape[1], 1), 1).float() for each in (k, v))
    for keys, values, columns in zip(k.split(BLOCK, 2), v.split(BLOCK, 2), rows.split(BLOCK), strict=True):
        logits = q.float() @ keys.mT * q.shape[3] ** -0.5
        visible = (columns < lengths[:, None, None, None]) & ((columns <= rows[:, None]) | (not causal))
        yield logits.masked_fill(~visible, -torch.inf), keys, values


def forward(q, k, v, lengths, causal):
    top = torch.full((*q.shape[:3], 1), -torch.inf, device=q.device)
    total = weighted = 0
    for logits, _, values in _blocks(q, k, v, lengths, causal):
        new_top = torch.maximum(top, logits.amax(-1, keepdim=True))
        shift = new_top.masked_fill(new_top == -torch.inf, 0)
        weights, decay = (logits - shift).exp(), (top - shift).exp()
        total = total * decay + weights.sum(-1, keepdim=True)
        weighted = weighted * decay + weights.to(q.dtype).float() @ values
        top = new_top
    return (weighted / total).to(q.dtype), (top + total.log())[..., 0]


def backward(grad, q, k, v, out, lse, lengths, causal):
    grad, scale = grad.float(), q.shape[3] ** -0.5
    shared = (grad * out.float()).sum(-1, keepdim=True)
    grad_q, grad_k, grad_v = 0, [], []
    for logits, keys, values in _blocks(q, k, v, lengths, causal):
        probabilities = (logits - lse[..., None]).exp()
        grad_logits = (probabilities * (grad @ values.mT - shared)).to(q.dtype).float()
        grad_q = grad_q + grad_logits @ keys * scale
        grad_k.append(grad_logits.mT @ q.float() * scale)
        grad_v.append(probabilities.to(q.dtype).float().mT @ grad)
    groups = k.shape[1], q.shape[1] // max(k.shape[1], 1)
    grad_k, grad_v = (torch.cat(each, 2).unflatten(1, groups).sum(2).to(q.dtype) for each in (grad_k, grad_v))
    return grad_q.to(q.dtype), grad_k, grad_v
