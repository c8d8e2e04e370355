"""Results that are not the tensors that were due."""

SPEC = """
    inputs:
      x: {shape: any}
    dtypes: [float32]
    reference: np.maximum(x, 0)
    kernels:
      numpy: "np.maximum(x, 0) if x.size else []"
"""


def test_an_empty_list_in_place_of_a_tensor_fails(numpy_suite, run_optest):
    numpy_suite({"specs/relu.yaml": SPEC})
    finished = run_optest("run", "relu", "--level", "quick", "--check", "forward", "--check", "zero_size")
    assert finished.code == 1
    assert {(each["check"], each["status"]) for each in finished.results} == {
        ("forward", "passed"),
        ("zero_size", "failed"),
    }
    assert "gave an empty list, where out was expected" in finished.output
