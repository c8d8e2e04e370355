from optest.report.sources import kernel_files
from optest.run.selection import Selection


def test_imports_includes_and_loaded_files_are_followed(make_spec, tmp_path):
    used = {
        "fast.py": "import os, tiles as t\nfrom package.inner import f\nload(sources=['csrc/op.cu'])",
        "tiles.py": b"\xef\xbb\xbfimport first\r\n",
        "first.py": "",
        "package/inner.py": "ctypes.CDLL('./libop.so')",
        "libop.so": b"\x7fELF\xff",
        "csrc/op.cu": '#include "half.cuh"',
        "csrc/half.cuh": "",
        "relu.c": "#include <shared.h>",
        "include/shared.h": "",
        "other.py": "",
    }
    kernels = "{torch: fast.relu(x), c: {source: relu.c, flags: [-Iinclude], forward: 'relu(x, out, x.size)'}}"
    spec = make_spec(kernels=kernels, files=used | {"notes.py": "", "csrc/unused.h": ""})
    found = kernel_files([spec], Selection(kernel="other:relu"))
    assert {str(path.relative_to(tmp_path)) for path in found if path.is_relative_to(tmp_path)} == set(used)
