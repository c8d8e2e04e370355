"""The largest inputs that optest accepts."""

FILE_BYTES = 1024 * 1024
FILE_VALUES = 50_000  # YAML nodes, with aliases expanded
NESTING = 32
RANK = 16
LIST_TENSORS = 256
CASE_ELEMENTS = 2**26  # all inputs of one case together
LISTED_ELEMENTS = 2**33  # likewise, for a case that is listed, recorded or given as an example
PROBLEM_ELEMENTS = 2**35  # likewise, for a benchmark's problem with its weights
TIMED_ELEMENTS = 2**28  # likewise, for `optest bench`
LISTED_CASES = 1_000  # under `cases`, `zero_size` and `large` together
ALTERNATIVES = 64  # values of one attr, or lengths of one dim
NAMES = 64  # inputs, attrs, outputs or dims: each
PAIRS = 20_000  # of alternatives, which the cases have to cover
PLANNING_STEPS = 1_000_000  # attrs, dims and entries of shapes, over all the cases that one check tries
PLANNED_CASES = 40_000  # for one kernel in one dtype
