"""Which of a spec's kernels a plain run judges."""

from optest.ops.specs.suites import library
from optest.run.selection import default_backends


def test_a_users_spec_runs_every_backend_and_the_library_runs_torch(make_spec):
    assert default_backends(make_spec(kernels="{torch: x, jax: x}")) == ("torch", "jax")
    assert default_backends(library().load("relu")) == ("torch",)


def test_a_spec_that_extends_a_built_in_op_runs_its_own_kernels(make_spec):
    assert default_backends(make_spec(b"extends: relu\nkernels: {jax: x, torch: x}\n")) == ("jax", "torch")


def test_a_backend_that_is_not_installed_gives_no_verdict(numpy_suite, run_optest):
    spec = "{inputs: {x: {shape: [N]}}, dtypes: [float32], reference: x + 1, kernels: {numpy: x + 1, absent: x + 1}}"
    points = "[optest.backends]\nnumpy = numpy_backend:NumpyBackend\nabsent = absent_framework:Backend\n"
    numpy_suite({"specs/op.yaml": spec, "pyproject.toml": "", "numpy_backend-1.dist-info/entry_points.txt": points})
    finished = run_optest("run", "--level", "quick")
    assert finished.code == 2
    assert "absent_framework is not installed" in finished.output
