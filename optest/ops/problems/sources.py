"""Running the Python source of a problem or of a solution."""

import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

import numpy as np
import torch

from optest.errors import OptestError, Place, described
from optest.ops import deadlines


def run_source(module: ModuleType, path: str, text: str) -> ModuleType:
    module.__file__, sys.modules[module.__name__] = path, module  # a dataclass looks its module up
    exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    return module


def seed_everything(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    torch.manual_seed(seed % 2**63)


@contextmanager
def blamed(path: str, what: str) -> Iterator[None]:
    """Around a problem's own code. What goes wrong there is the fault of its file."""
    try:
        with deadlines.deadline(deadlines.limit()):
            yield
    except OptestError:
        raise
    except deadlines.Overdue:
        raise Place(path).error(f"{what} gave no result in {deadlines.limit():g} s") from None
    except (Exception, SystemExit) as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == path]
        raise Place(path, (lines and lines[-1]) or 0).error(f"{what} raised {described(error)[:500]}") from None
