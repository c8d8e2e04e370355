// A row's causes and known issues, as far as they lie in one cell and pass the filters.

const SEVERITIES = { wrong: "Wrong", failed: "Failed", imprecise: "Imprecise", limit: "Limits" };
const columnOf = ({ dtype, check }) => (check === "zero_size" ? ZERO_SIZE : dtype);
const least = (items, key) => items.reduce((best, each) => (key(each) < key(best) ? each : best));
const detailsOf = (row) => (row.details ??= stored(`row-${row.number}`));

function narrowed(group, within) {
  const parts = group.parts.filter(within);
  if (!parts.length) return null;
  return {
    ...group,
    count: sum(parts.map((each) => each.count)),
    far: sum(parts.map((each) => each.far ?? 0)),
    times: least(parts, (each) => -(each.excess ?? 0)).times,
    input: least(parts, (each) => each.rarity).input,
    place: least(parts, (each) => each.place).place,
    dtypes: [...new Set(parts.map((each) => each.dtype))],
    examples: group.examples.filter(within),
  };
}

function groupsOf(filters, row, column) {
  const within = (group) => (each) =>
    (!column || columnOf(each) === column) && groupMatches(filters, row, columnOf(each), group);
  const groups = detailsOf(row).groups.map((each) => narrowed(each, within(each)));
  return groups.filter(Boolean).sort((one, other) => one.place - other.place);
}

// What a link calls each case. One that several runs have also gets the number of its run.
function caseNames(examples) {
  const seen = new Set();
  return examples.map(({ dtype, check, case: name, line, run }) => {
    const plain = [dtype, check, name, line && `line-${line}`].filter(Boolean).join("/");
    const own = seen.has(plain) ? `${plain}/run-${run + 1}` : plain;
    seen.add(plain);
    return own;
  });
}

const colourOf = ({ severity, fails }) => (fails ? "failed" : severity ? "limited" : "known");
