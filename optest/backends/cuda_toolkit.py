"""Finding the CUDA toolkit's programs."""

import os
import shutil
from pathlib import Path


def find_program(name: str) -> str | None:
    """On the path, or else in the toolkit that CUDA_HOME, nvcc or the usual place points to."""
    nvcc = shutil.which("nvcc")
    homes = [os.environ.get("CUDA_HOME"), nvcc and Path(nvcc).resolve().parent.parent, "/usr/local/cuda"]
    folders = [os.path.join(home, "bin") for home in homes if home]
    return shutil.which(name) or shutil.which(name, path=os.pathsep.join(folders))
