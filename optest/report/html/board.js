// The board: a row for each kernel, drawn as it is scrolled to.

const ROWS_AT_ONCE = 50;
const [table, frame, more] = ["board", "frame", "more"].map(byId);
const body = table.tBodies[0];

let view = { filters: NO_FILTERS, rows: [], columns: [], open: null };

function matching(filters) {
  const rows = index.rows.filter((row) => placeMatches(filters, row, ""));
  // The op of that very name goes before those that only mention it.
  const named = (row) => filters.words.includes(row.op.toLowerCase());
  rows.sort((one, other) => named(other) - named(one));
  // A fault with empty tensors is not in its dtype's cell, so choosing a dtype must not hide it.
  const hasEmptyFault = rows.some((row) => ["failed", "known"].includes(row.cells[ZERO_SIZE]?.[0]));
  const isShown = (name) =>
    name === ZERO_SIZE
      ? hasEmptyFault || filters.columns.includes(name)
      : filters.columns.includes(name) && rows.some((row) => row.cells[name]);
  return { rows, columns: index.columns.filter(isShown) };
}

function opener(row, column, attributes, ...text) {
  const place = { "data-row": row.number, "data-column": column };
  // The filters would leave nothing to show of a cell that is only there because its row is.
  const onclick = (event) =>
    view.open({ row, column, unfiltered: !placeMatches(view.filters, row, column) }, event.currentTarget);
  return html("button", { type: "button", onclick, ...place, ...attributes }, ...text);
}

function cellButton(row, column) {
  const [state, label, note, counts] = row.cells[column];
  // A label does not count these, so the filter that asks for them adds their number.
  const asked = ["skipped", "unsupported"].find((each) => each === view.filters.state && counts[each]);
  const notes = [note, asked && `${grouped(counts[asked])} ${asked}`].filter(Boolean);
  const description = `${row.name}, ${column}: ${[state, label, ...notes].join(", ")}`;
  const attributes = { class: `cell ${state}`, title: description, "aria-label": description };
  return opener(row, column, attributes, label, notes.map((each) => html("small", {}, ` ${each}`)));
}

function boardRow(row, previous) {
  const cell = (name) => {
    const attributes = { class: name === ZERO_SIZE ? "zero" : "", "data-name": name };
    return html("td", attributes, row.cells[name] && cellButton(row, name));
  };
  // A filter may hide the failing cell, but never the op's name.
  const failing = Object.values(row.cells).some(([state]) => state === "failed");
  return html(
    "tr",
    { class: `${row.op === previous?.op ? "same-op" : ""} ${failing ? "failing" : ""}` },
    html("th", { scope: "row" }, opener(row, "", {}, html("b", {}, row.op), html("small", {}, row.kernel))),
    html("td", { class: "target" }, row.target, row.flags && html("code", {}, ` ${row.flags}`)),
    view.columns.map(cell),
  );
}

// The board never scrolls sideways, where a failing cell could hide.
function fitBoard() {
  table.classList.remove("stacked");
  table.classList.toggle("stacked", table.offsetWidth > frame.clientWidth);
}

function drawMore() {
  const drawn = body.rows.length;
  const next = view.rows.slice(drawn, drawn + ROWS_AT_ONCE);
  body.append(...next.map((row, at) => boardRow(row, view.rows[drawn + at - 1])));
  more.hidden = body.rows.length === view.rows.length;
}

function drawBoard(filters, open) {
  view = { filters, open, ...matching(filters) };
  const heading = (name) => html("th", { scope: "col", class: name === ZERO_SIZE ? "zero" : "" }, name);
  table.tHead.replaceChildren(html("tr", {}, ["op", "backend", ...view.columns].map(heading)));
  body.replaceChildren();
  byId("row-count").value = `${grouped(view.rows.length)} of ${counted(index.rows.length, "row")}`;
  byId("no-match").hidden = view.rows.length > 0;
  if (filters.state === "skipped") byId("unplaced")?.setAttribute("open", "");
  drawMore();
}

const buttonOf = (place) =>
  place && body.querySelector(`[data-row="${place.row.number}"][data-column="${place.column}"]`);

function markOpened(place) {
  body.querySelector("[aria-current]")?.removeAttribute("aria-current");
  buttonOf(place)?.setAttribute("aria-current", "true");
}
