// The board and its filters. The address holds both them and the open cell, so that a view can be linked to.

const ROWS_AT_ONCE = 80;
const FILTERS = ["search", "state", "target", "column"];
const [form, table, panel, more] = ["filters", "board", "details", "more"].map(byId);
const body = table.tBodies[0];

index.rows.forEach((row, number) => {
  row.number = number;
  row.name = [row.op, row.target, row.kernel].filter(Boolean).join("/");
  row.words = `${row.name} ${row.words}`.toLowerCase();
});

let view = { rows: [], columns: [] };
let opened = null; // a row and a column, which is empty for the whole row

function matching() {
  const { search, state, target, column } = Object.fromEntries(new FormData(form));
  const words = search.toLowerCase().split(/\s+/);
  const columns = column ? [column] : index.columns;
  const rows = index.rows.filter(
    (row) =>
      (!target || row.target === target) &&
      words.every((word) => row.words.includes(word)) &&
      columns.some((name) => row.cells[name] && (!state || row.cells[name][0] === state)),
  );
  // The op of that very name goes before those that only mention it.
  const named = (row) => words.includes(row.op.toLowerCase());
  rows.sort((one, other) => named(other) - named(one));
  return { rows, columns: columns.filter((name) => name === ZERO_SIZE || rows.some((row) => row.cells[name])) };
}

function opener(row, column, attributes, ...text) {
  const place = { "data-row": row.number, "data-column": column };
  const onclick = () => {
    openCell({ row, column });
    panel.focus({ preventScroll: true });
  };
  return html("button", { type: "button", onclick, ...place, ...attributes }, ...text);
}

function boardRow(row, previous) {
  const cell = (column) => {
    const [state, text] = row.cells[column];
    const description = `${row.name}, ${column}: ${state}, ${text}`;
    return opener(row, column, { class: `cell ${state}`, title: description, "aria-label": description }, text);
  };
  // The failing cell may be scrolled out of sight, which the op's name never is.
  const failing = Object.values(row.cells).some(([state]) => state === "failed");
  return html(
    "tr",
    { class: `${row.op === previous?.op ? "same-op" : ""} ${failing ? "failing" : ""}` },
    html("th", { scope: "row" }, opener(row, "", {}, html("b", {}, row.op), html("small", {}, row.kernel))),
    html("td", { class: "target" }, row.target),
    view.columns.map((name) => html("td", { class: name === ZERO_SIZE ? "zero" : "" }, row.cells[name] && cell(name))),
  );
}

function drawMore() {
  const drawn = body.rows.length;
  const next = view.rows.slice(drawn, drawn + ROWS_AT_ONCE);
  body.append(...next.map((row, at) => boardRow(row, view.rows[drawn + at - 1])));
  more.hidden = body.rows.length === view.rows.length;
  markOpened();
}

function draw() {
  view = matching();
  const heading = (name) => html("th", { scope: "col", class: name === ZERO_SIZE ? "zero" : "" }, name);
  table.tHead.replaceChildren(html("tr", {}, ["op", "backend", ...view.columns].map(heading)));
  body.replaceChildren();
  byId("scroller").scrollTop = 0;
  byId("row-count").value = `${grouped(view.rows.length)} of ${counted(index.rows.length, "row")}`;
  byId("no-match").hidden = view.rows.length > 0;
  drawMore();
}

function markOpened() {
  body.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const place = opened && `[data-row="${opened.row.number}"][data-column="${opened.column}"]`;
  if (place) body.querySelector(place)?.setAttribute("aria-current", "true");
}

function openCell(cell) {
  opened = cell;
  panel.hidden = !cell;
  panel.replaceChildren(cell ? detailsOf(cell.row, cell.column, closeCell) : "");
  panel.scrollTop = 0;
  markOpened();
  writeAddress();
}

function closeCell() {
  const button = body.querySelector("[aria-current]");
  openCell(null);
  button?.focus();
}

function writeAddress() {
  const parts = [...new FormData(form), ["row", opened?.row.name], ["cell", opened?.column]];
  history.replaceState(null, "", `#${new URLSearchParams(parts.filter(([, value]) => value))}`);
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const name of FILTERS) {
    const field = form.elements[name];
    field.value = given.get(name) ?? "";
    if (field.selectedIndex === -1) field.value = "";
  }
  draw();
  const row = index.rows.find((each) => each.name === given.get("row"));
  const column = index.columns.find((name) => name === given.get("cell") && row?.cells[name]) ?? "";
  openCell(row ? { row, column } : firstFailure());
}

// Only where the panel sits beside the board, and so hides none of it.
function firstFailure() {
  if (getComputedStyle(panel).position === "fixed") return null;
  for (const row of view.rows) {
    const column = view.columns.find((name) => row.cells[name]?.[0] === "failed");
    if (column) return { row, column };
  }
  return null;
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  draw();
  writeAddress();
};
more.onclick = drawMore;
new IntersectionObserver((entries) => entries.at(-1).isIntersecting && drawMore(), {
  root: byId("scroller"),
  rootMargin: "400px",
}).observe(more);
addEventListener("keydown", (event) => event.key === "Escape" && event.target.type !== "search" && closeCell());
addEventListener("hashchange", readAddress);
readAddress();
