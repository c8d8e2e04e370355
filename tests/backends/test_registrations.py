SCRIPT = """
    import torch
    from optest.backends.torch.registrations import misregistered

    @torch.library.custom_op("mine::copied", mutates_args=())
    def copied(x: torch.Tensor, spoils: bool) -> torch.Tensor:
        x.view(torch.uint8).add_(int(spoils))
        return x.clone()

    for spoils in (False, True):
        print([part for _, part, _ in misregistered(lambda: copied(torch.ones(3).to(torch.float8_e4m3fn), spoils))])
"""


def test_the_schema_of_an_op_on_8_bit_floats_is_checked(make_suite, run_python):
    make_suite({"script.py": SCRIPT})
    assert run_python("script.py").output.splitlines()[-2:] == ["[]", "['schema']"]
