"""Losses."""

from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, reshaped, unused
from optest.run.replay.paddle_syntax import PaddleTensor

from .registry import amends


@amends("F.cross_entropy")
def cross_entropy(line: Draft) -> None:
    """A label may keep the class axis, with a length of 1, and an unreduced loss then keeps it too."""
    x, label = line["input"], line["label"]
    axis = range(x.ndim)[line["axis"]]
    if line["soft_label"]:
        line.op, line.gradients = "soft_cross_entropy", False  # the spec's gradients include the label's
        if line["reduction"] == "none":
            line.finish = lambda returned: returned.squeeze(axis)
    elif label.dtype.startswith(("float", "bfloat")):
        raise Skip("cannot be mapped: cross_entropy takes whole numbers for labels")
    elif label.ndim == x.ndim and label.shape[axis] == 1:
        reshaped(label, label.shape[:axis] + label.shape[axis + 1 :])
        if line["reduction"] == "none":
            line.finish = lambda returned: returned.squeeze(axis)


@amends("F.softmax_with_cross_entropy")
def softmax_with_cross_entropy(line: Draft) -> None:
    line.take("numeric_stable_mode")  # it chooses an algorithm
    line.outputs = () if line.take("return_softmax") else ("loss",)
    logits, label = line["logits"], line["label"]
    axis = range(logits.ndim)[line["axis"]]
    if line["soft_label"]:
        line.given = {"distribution": label, "label": _hard_label(logits, axis)}
    elif label.ndim == logits.ndim - 1:
        reshaped(label, (*label.shape[:axis], 1, *label.shape[axis:]))


def _hard_label(logits: PaddleTensor, axis: int) -> PaddleTensor:
    """The spec has both kinds of label, and uses one."""
    return PaddleTensor((*logits.shape[:axis], 1, *logits.shape[axis + 1 :]), "int64")


@amends("F.label_smooth")
def label_smooth(line: Draft) -> None:
    if (prior := line["prior_dist"]) and prior.ndim == 1:
        reshaped(prior, (1, prior.size))


@amends("F.margin_cross_entropy")
def margin_cross_entropy(line: Draft) -> None:
    """In one process, the default group is no group."""
    line.outputs = () if line["return_softmax"] else ("loss",)
    line["return_softmax"], line["group"], line["reduction"] = True, line["group"] or False, line["reduction"] or "none"
    if line["label"].shape[1:] == (1,):
        reshaped(line["label"], line["label"].shape[:1])


@amends("F.adaptive_log_softmax_with_loss")
def adaptive_log_softmax_with_loss(line: Draft) -> None:
    """A tail past the last cutoff has no classes."""
    clusters = len(line["cutoffs"]) - 1
    unused(line["tail_weights"][clusters:])
    line["tail_weights"] = [each for pair in line["tail_weights"][:clusters] for each in pair]
