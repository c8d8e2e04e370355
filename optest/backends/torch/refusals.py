"""Telling an exception that refuses a dtype from any other."""

import re

_TYPE = (
    r"(?-i:Half|BFloat16|Float|[Ff]loat8_\w+|Double|Complex\w+|Bool|Byte|Char|Short|Int|Long|UInt\d+"
    r"|b?float\d+|complex\d+|u?int\d+|[bfBF][fpFP]\d+)"
)
_DTYPE = r"(dtypes?|(scalar|data) ?types?)"
_REFUSED = r"(unsupported|not supported?|only supports?)"
_FORMS = (
    rf"not implemented for '{_TYPE}'",
    rf"({_REFUSED}|expected dtype)\b.{{0,60}}\b({_TYPE}|{_DTYPE}|complex|floating)\b",
    rf"\b({_TYPE}|dtypes?)\b.{{0,60}}(not supported|unsupported)",
    rf"\bonly\b.{{0,30}}\b{_TYPE}\b.{{0,40}}\bsupported",
    rf"\bexpected\b.{{0,40}}\b{_TYPE}\b.{{0,40}}\b(found|got)\b.{{0,30}}\b{_TYPE}\b",
    rf"\bmust (be|have)( an?| of)?( {_DTYPE}| type)? (torch\.|at::)?{_TYPE}\b",
)
_REFUSAL = re.compile("|".join(_FORMS), re.IGNORECASE)
# What else can be refused: a number, or a part of the shape. An underscore parts words, as in head_dim.
_OTHER = re.compile(
    r"(?<![\w#:.-])\d+(?![\w-])|(?<![^\W_])(\d-?d|shapes?|sizes?|lengths?|dim(ension)?s?|ranks?|strides?|contiguous)\b",
    re.IGNORECASE,
)


def refuses_dtype(message: str) -> bool:
    """Whether a line of it refuses a dtype, and names nothing else that could be the cause."""
    return any(_REFUSAL.search(line) and not _OTHER.search(line) for line in message[-4000:].splitlines())
