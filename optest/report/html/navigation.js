// What is open, and the address, which holds the filters and what the reader chose so that a view can be linked to.

const panel = byId("details");
const coversBoard = matchMedia("(max-width: 899px)"); // as in page.css

// A row and a column, which is empty for the whole row. It may have a `group` and a `case`, and be `unfiltered`.
// One that the page opened by itself is `offered`, and stays out of the address.
let opened = null;
let origin = null; // the button that opened it
let offers = true; // until the reader closes the panel

function show(place) {
  opened = place;
  panel.hidden = !place;
  const actions = { close, choose, unfilter };
  panel.replaceChildren(place ? panelOf(place.unfiltered ? NO_FILTERS : view.filters, place, actions) : "");
  setModality();
  fitBoard();
  markOpened(place);
  const wanted = place?.group && [...panel.querySelectorAll(".card")].find((each) => each.open);
  const isFirst = !wanted || wanted === panel.querySelector(".card");
  panel.scrollTop = isFirst ? 0 : wanted.offsetTop - 80;
}

function setModality() {
  const isModal = Boolean(opened) && coversBoard.matches;
  for (const each of document.querySelectorAll("body > header, #overview, footer")) each.inert = isModal;
  panel.role = isModal ? "dialog" : null;
  panel.ariaModal = isModal ? "true" : null;
  if (isModal && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
}

function open(place, button) {
  // A panel that covers the board looks like another page, so Back has to close it.
  if (coversBoard.matches) history.pushState({ coversBoard: true }, "", location.href);
  origin = button;
  notify("");
  show(place);
  if (!coversBoard.matches) button.scrollIntoView({ block: "nearest" }); // the board may have been laid out anew
  panel.focus({ preventScroll: true });
  writeAddress();
}

function dismiss() {
  const button = origin?.isConnected ? origin : buttonOf(opened);
  offers = false;
  show(null);
  button?.focus();
}

function close() {
  if (!opened) return;
  dismiss();
  if (history.state?.coversBoard) history.back();
  else writeAddress();
}

function choose(group, name) {
  opened = { ...opened, group, case: name, offered: false };
  writeAddress();
}

function unfilter() {
  show({ ...opened, unfiltered: true, offered: false });
  panel.focus({ preventScroll: true });
  writeAddress();
}

// The worst failure that passes the filters, but only where its panel neither covers the board nor breaks its columns.
function offer() {
  const isWanted = (cause) => cause.fails && causeMatches(view.filters, cause);
  const cause = offers && !coversBoard.matches && index.causes.find(isWanted);
  if (!cause) return show(null);
  const row = index.rows[cause.row];
  const group = groupsOf(view.filters, row, "").find((each) => each.name === cause.name);
  show({ row, column: columnOf(group.examples[0]), group: cause.name, offered: true });
  if (table.classList.contains("stacked")) show(null);
}

function draw() {
  const filters = chosenFilters();
  drawLead(filters, open);
  drawBoard(filters, open);
}

function notify(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

function writeAddress() {
  const place = opened?.offered ? null : opened;
  const own = { row: place?.row.name, cell: place?.column, cause: place?.group, case: place?.case };
  const parts = [...new FormData(form), ...Object.entries(own), ["all", place?.unfiltered && "1"]];
  history.replaceState(history.state, "", `#${new URLSearchParams(parts.filter(([, value]) => value))}`);
}

// Whether the panel would show the group and the case that `place` names.
function shows(filters, { row, column, group, case: name }) {
  const found = group && groupsOf(filters, row, column).find((each) => each.name === group);
  return !group || (Boolean(found) && (!name || caseNames(found.examples).includes(name)));
}

const lacks = (what, name) => `This report has no ${what} “${name}”, which the link names.`;

function linkedPlace(row, given) {
  const [column, group, name] = ["cell", "cause", "case"].map((key) => given.get(key) ?? "");
  const place = { row, column, group, case: name };
  if (column && !Object.hasOwn(row.cells, column)) return { row, column: "", notice: lacks("cell", column) };
  if (!shows(NO_FILTERS, { ...place, case: "" })) return { row, column, notice: lacks("cause", group) };
  if (!shows(NO_FILTERS, place)) return { row, column, group, notice: lacks("case", name) };
  return { ...place, unfiltered: given.has("all") || !shows(view.filters, place) };
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const before = String([...new FormData(form)]);
  const notices = [];
  for (const name of FILTERS) {
    const field = form.elements[name];
    field.value = given.get(name) ?? "";
    if (field.selectedIndex !== -1) continue;
    field.value = "";
    if (given.get(name)) notices.push(lacks(field.ariaLabel.toLowerCase(), given.get(name)));
  }
  // After Back, the board and the reader's place in it stay as they were.
  if (!view.open || before !== String([...new FormData(form)])) draw();
  const row = index.rows.find((each) => each.name === given.get("row"));
  if (given.get("row") && !row) notices.push(lacks("row", given.get("row")));
  notify(notices.join(" "));
  if (row) show(linkedPlace(row, given));
  else if (opened && coversBoard.matches) dismiss();
  else if (notices.length) show(null);
  else offer();
}

function keepFocusInPanel(event) {
  const stops = [...panel.querySelectorAll("button, select, summary")].filter((each) => each.checkVisibility());
  const [from, to] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (document.activeElement === from || !stops.includes(document.activeElement)) {
    event.preventDefault();
    to.focus();
  }
}

form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  draw();
  notify("");
  const { row, column, offered } = opened ?? {};
  if (!opened || offered || !placeMatches(view.filters, row, column)) offer();
  else show(shows(view.filters, opened) ? { ...opened, unfiltered: false, notice: "" } : { row, column });
  writeAddress();
};
more.onclick = () => {
  drawMore();
  fitBoard();
  markOpened(opened);
};
new IntersectionObserver((entries) => entries.at(-1).isIntersecting && more.click(), {
  rootMargin: "400px",
}).observe(more);
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.type !== "search") close();
  if (event.key === "Tab" && opened && coversBoard.matches) keepFocusInPanel(event);
});
addEventListener("resize", fitBoard);
coversBoard.onchange = () => (opened?.offered ? show(null) : setModality());
addEventListener("hashchange", readAddress);
byId("legend").open = innerWidth >= 1300; // in a narrower window it would push the board far down
readAddress();
