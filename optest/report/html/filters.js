// What the filters and the search let through. The list of causes, the board and the panel all ask here.

const FILTERS = ["search", "state", "target", "column"];
const NO_FILTERS = { words: [], state: "", target: "", columns: index.columns };
const form = byId("filters");
const texts = index.texts.map((each) => each.toLowerCase());

index.rows.forEach((row, number) => {
  row.number = number;
  row.name = [row.op, row.target, row.kernel].filter(Boolean).join("/");
  row.words = `${row.name} ${row.flags}`.toLowerCase();
  row.causes = [];
});
for (const cause of index.causes) index.rows[cause.row].causes.push(cause);

function chosenFilters() {
  const { search, state, target, column } = Object.fromEntries(new FormData(form));
  const typed = search.toLowerCase().split(/\s+/).filter(Boolean);
  // A word that names a column chooses it, or "float16" would find bfloat16 too.
  const named = typed.filter((word) => index.columns.includes(word));
  const isChosen = (name) => (!column || name === column) && (!named.length || named.includes(name));
  const columns = index.columns.filter(isChosen);
  return { words: typed.filter((word) => !named.includes(word)), state, target, columns };
}

// The words that neither the row's name nor the column's accounts for must all be in one text.
const wordsLeft = (filters, row, column) =>
  filters.words.filter((word) => !row.words.includes(word) && !column.includes(word));
const hasWords = (words, text) => words.every((word) => text.includes(word));

function groupHasState({ severity, fails }, state) {
  if (!severity) return state === "known" || state === "unsupported";
  return state === severity || (state === "failed" && fails);
}

const groupMatches = (filters, row, column, group) =>
  filters.columns.includes(column) &&
  (!filters.state || groupHasState(group, filters.state)) &&
  hasWords(wordsLeft(filters, row, column), texts[group.text]);

function cellHasState(row, column, state) {
  const [own, , , counts] = row.cells[column];
  if (["wrong", "imprecise", "limit"].includes(state)) {
    return row.causes.some((each) => each.severity === state && each.columns.includes(column));
  }
  return !state || own === state || state in counts;
}

function cellMatches(filters, row, column) {
  if (!row.cells[column] || (filters.target && row.target !== filters.target)) return false;
  if (!filters.columns.includes(column) || !cellHasState(row, column, filters.state)) return false;
  const words = wordsLeft(filters, row, column);
  return !words.length || row.cells[column][4].some((at) => hasWords(words, texts[at]));
}

// An empty column stands for the whole row.
const placeMatches = (filters, row, column) =>
  (column ? [column] : filters.columns).some((name) => cellMatches(filters, row, name));

const causeMatches = (filters, cause) => {
  const row = index.rows[cause.row];
  const isInTarget = !filters.target || row.target === filters.target;
  return isInTarget && cause.columns.some((column) => groupMatches(filters, row, column, cause));
};
