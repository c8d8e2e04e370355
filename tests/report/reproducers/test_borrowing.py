import pytest

from optest.errors import Place
from optest.ops.expressions import Expression
from optest.report.reproducers.borrowing import Borrowed
from optest.report.reproducers.dialects import Unscriptable

FILES = {
    "reference/first.py": """
        import math
        from .second import widened as other

        FACTOR = 3

        def widened(x):
            return x + 1

        def scale(x, scale):
            return math.floor(other(widened(x)) * scale * FACTOR)

        def unused():
            raise NotImplementedError
    """,
    "reference/second.py": "def widened(x):\n    return x * 10\n",
    "reference/third.py": "from . import second\ndef f(x):\n    return second.widened(x)\n",
    "package/inner/deep.py": "def f(x):\n    return x\n",
}


def test_a_private_function_is_copied_with_what_it_uses_and_under_a_free_name(make_suite):
    borrowed, scope = Borrowed({"x", "scale"}), {"x": 1, "scale": 2}
    source = borrowed.source(Expression("reference.first.scale(x, scale)", Place("-"), make_suite(FILES)), scope)
    copied = "\n".join([*borrowed.imports, *borrowed.definitions])
    exec(copied, scope)
    assert eval(source, scope) == 120
    assert "unused" not in copied


def test_a_users_module_is_imported_from_its_folder(make_suite):
    borrowed, root = Borrowed(set()), make_suite(FILES)
    assert (
        borrowed.source(Expression("package.inner.deep.f(x.T)", Place("-"), root), {"x"}) == "package.inner.deep.f(x.T)"
    )
    assert (borrowed.imports, borrowed.folders) == ({"import package.inner.deep"}, {root})


def test_what_cannot_be_copied_is_named(make_suite):
    with pytest.raises(Unscriptable, match="whole of second"):
        Borrowed(set()).source(Expression("reference.third.f(x)", Place("-"), make_suite(FILES)), {"x"})
