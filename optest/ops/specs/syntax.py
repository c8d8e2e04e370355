"""From a file to YAML's own nodes, or to a message that says what YAML disliked."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from optest.errors import OptestError, Place
from optest.ops import limits
from optest.ops.imports import LIBRARY

TOO_MANY = f"the file is over the limit of {limits.FILE_VALUES:,} values"
TOO_DEEP = f"nesting is over the limit of {limits.NESTING} levels"
_BUILT_IN = LIBRARY / "specs", LIBRARY / "known_issues"


class _Loader(yaml.BaseLoader):
    """Stops at a limit, instead of parsing the rest first."""

    def __init__(self, data: bytes, file: str) -> None:
        super().__init__(data)
        self.file, self.values, self.depth = file, 0, 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        place = Place(self.file, event.start_mark.line + 1)
        # YAML would take `!contiguous` for a tag, and leave the value empty.
        if (tag := getattr(event, "tag", None)) and tag != "tag:yaml.org,2002:str":
            raise place.error("YAML reads a leading ! as a tag: write `not`, or put the value in quotes")
        self.values += 1
        self.depth += 1
        if self.values > limits.FILE_VALUES or self.depth > limits.NESTING + 1:
            raise place.error(TOO_MANY if self.values > limits.FILE_VALUES else TOO_DEEP)
        node = super().compose_node(parent, index)
        self.depth -= 1
        if tag and isinstance(node, yaml.ScalarNode):
            node.style = '"'
        return node


class _QuickLoader(_Loader):
    """Takes its events from libyaml, which is many times as fast, but accepts more and words its errors otherwise."""

    def __init__(self, data: bytes, file: str) -> None:
        super().__init__(b"", file)
        parser = yaml.CBaseLoader(data)
        vars(self).update({name: getattr(parser, name) for name in ("check_event", "peek_event", "get_event")})


def _documents(loader: _Loader) -> list[yaml.Node]:
    documents = []
    while loader.check_node():
        if (node := loader.get_node()) and node.value:
            documents.append(node)
    return documents


def compose(path: Path) -> yaml.Node | None:
    """None for a file that holds nothing."""
    file = str(path)
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise Place(file, 1).error(f"the file is over the limit of {limits.FILE_BYTES // 2**20} MiB")
        data = path.read_bytes()
        if yaml.__with_libyaml__ and any(map(path.is_relative_to, _BUILT_IN)):
            with suppress(yaml.YAMLError, ValueError):  # the other loader says what is wrong
                (document,) = _documents(_QuickLoader(data, file))
                return document
        documents = _documents(loader := _Loader(data, file))
    except OSError as error:
        raise Place(file).error(f"cannot read it: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(file, error) from None
    except yaml.reader.ReaderError as error:
        raise _text_error(file, data, error) from None
    except (ValueError, OverflowError):  # from chr()
        raise Place(file, loader.line + 1).error("this escape names no character; use single quotes") from None
    if len(documents) > 1:
        raise Place(file, documents[1].start_mark.line + 1).error("a file holds one YAML document; remove the `---`")
    return documents[0] if documents else None


def _text_error(file: str, data: bytes, error: yaml.reader.ReaderError) -> OptestError:
    if error.encoding != "unicode":
        line = data.count(b"\n", 0, error.position) + 1
        return Place(file, line).error(f"this is not UTF-8 text ({error.reason}); save the file as UTF-8")
    line = data.decode(errors="replace").count("\n", 0, error.position) + 1
    return Place(file, line).error(f"YAML does not allow the control character U+{error.character:04X}")


def _syntax_error(file: str, error: yaml.MarkedYAMLError) -> OptestError:
    context, problem = error.context or "", error.problem or ""
    unclosed = "flow" in context or "quoted" in context or "simple key" in context
    mark = (error.context_mark if unclosed else None) or error.problem_mark
    assert mark
    lines = (mark.buffer or "").splitlines()
    # A key that YAML did not see as one is noticed on the next line.
    for number in range(max(mark.line - 1, 0), min(mark.line + 1, len(lines))):
        if ":\xa0" in lines[number] or lines[number].lstrip(" ").startswith("\xa0"):
            return Place(file, number + 1).error("this line has a no-break space (U+00A0); retype its spaces")
    if "'\\t'" in problem:
        cause = "YAML does not allow a tab here; use spaces"
    elif "'`'" in problem:
        cause = "remove the Markdown backticks"
    elif "block scalar" in context or "alias" in context + problem or "cannot start" in problem:
        cause = f"{problem}: put a value that starts with one of > | * & @ % in quotes"
    elif "flow" in context:
        cause = f"{problem}: close the bracket, or quote an expression that has [], {{}} or quotes in it"
    elif "mapping values" in problem:
        cause = "this colon is out of place: look at the indentation and the line above, or quote a value with ': '"
    elif "simple key" in context:
        cause = "expected `key: value`, with a space after the colon"
    elif "block" in context:
        cause = f"{problem}: look at the indentation, or quote a whole value that starts with a quote or a bracket"
    else:
        cause = f"{context}, {problem}".strip(", ")
    return Place(file, mark.line + 1).error(f"not valid YAML: {cause}")
