"""An amendment puts a line's arguments as its spec has them, or says why the spec has no such call."""

from collections import defaultdict
from collections.abc import Callable

from optest.run.replay.paddle_drafts import Draft

Amendment = Callable[[Draft], None]
AMENDMENTS: dict[str, list[Amendment]] = defaultdict(list)


def amends(*apis: str) -> Callable[[Amendment], Amendment]:
    """`F` is short for `nn.functional`. It serves an API's method and in-place form too."""

    def register(amendment: Amendment) -> Amendment:
        for api in apis:
            AMENDMENTS[f"paddle.{api}".replace(".F.", ".nn.functional.")].append(amendment)
        return amendment

    return register
