// The list that leads the report: what is wrong, worst first, then the limits and the accuracy that is met.

const LINES_AT_FIRST = 4;
const LINES_AT_ONCE = 100;

const kernelName = (row) => [
  html("b", {}, row.op),
  " ",
  html("small", {}, [row.kernel, row.target, row.flags].filter(Boolean).join(" ")),
  " ",
];

function causeLine(filters, cause, open) {
  const row = index.rows[cause.row];
  const found = detailsOf(row).groups.find((each) => each.name === cause.name);
  const group = narrowed(found, (each) => groupMatches(filters, row, columnOf(each), found));
  const facts = [
    `${counted(group.count, "case")} in ${group.dtypes.join(", ")}`,
    group.times && `up to ${group.times}× the budget`,
    `most ordinary input: ${group.input}`,
    !group.fails && "does not fail the run",
  ];
  const onclick = (event) => open({ row, column: "", group: group.name }, event.currentTarget);
  return html(
    "button",
    { type: "button", class: colourOf(group), onclick },
    kernelName(row),
    html("span", { class: "title" }, group.title),
    " ",
    html("span", { class: "facts" }, facts.filter(Boolean).join(" · ")),
  );
}

function leadSection(name, heading, items, line) {
  if (!items.length) return null;
  const list = html("ol");
  const add = (count) => {
    const drawn = list.childElementCount;
    list.append(...items.slice(drawn, drawn + count).map((each) => html("li", {}, line(each))));
    const rest = items.length - list.childElementCount;
    further.hidden = !rest;
    further.textContent = `Show ${grouped(Math.min(rest, LINES_AT_ONCE))} more`;
    if (drawn) list.children[drawn].querySelector("button")?.focus();
  };
  const further = textButton("", () => add(LINES_AT_ONCE));
  add(LINES_AT_FIRST);
  return html("section", { "data-section": name }, html("h2", {}, heading), html("div", {}, list, further));
}

function drawLead(filters, open) {
  const causes = index.causes.filter((each) => causeMatches(filters, each));
  const sections = Object.entries(SEVERITIES).map(([severity, heading]) => {
    const own = causes.filter((each) => each.severity === severity);
    return leadSection(severity, heading, own, (each) => causeLine(filters, each, open));
  });
  const met = index.accuracies.filter((each) => placeMatches(filters, index.rows[each.row], ""));
  const accuracy = ({ row, line }) => html("p", {}, kernelName(index.rows[row]), line);
  const parts = [...sections, leadSection("accuracy", "Accuracy", met, accuracy)].filter(Boolean);
  byId("lead").replaceChildren(...parts);
  byId("lead").hidden = !parts.length;
}
