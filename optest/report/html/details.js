// The panel for one cell, or for a whole row: its failures, limits, known issues, properties, skips and counts.

function command(text) {
  // A span for each word keeps a line from ending inside a flag.
  const words = text.split(/( )/).map((each) => (each === " " ? each : html("span", {}, each)));
  const code = html("code", { class: "rerun" }, words);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected"; // a page served over plain HTTP has no clipboard
    }
  };
  return html("div", { class: "command" }, code, html("button", { type: "button", onclick: copy }, "Copy"));
}

function runLine(number) {
  const { name, flags } = index.runs[number];
  const how = flags ? ["run with ", html("code", {}, flags)] : "with no flags recorded";
  return html("p", { class: "note run" }, `From ${name}, `, how);
}

function exampleParts({ call, message, rerun, picture, run }, failed) {
  const absent = failed && html("p", { class: "note" }, "No pictures: the results do not locate this failure.");
  return [
    call && html("pre", { class: "call note" }, call),
    html("pre", { class: "message" }, message),
    command(rerun),
    runLine(run),
    picture ? pictures(picture) : absent,
  ];
}

// One example at a time, as a cause may have thousands. The worst is first.
function exampleBrowser({ name: group, examples, fails }, wanted, choose) {
  const shown = html("div");
  const names = caseNames(examples);
  const plainest = examples.indexOf(least(examples, (each) => each.rarity));
  const label = (each, at) =>
    [at === 0 && "worst", each.line && `line ${each.line}`, each.dtype, each.check, each.case].filter(Boolean);
  const choice = html(
    "select",
    { "aria-label": "Case", onchange: () => pick(choice.selectedIndex) },
    examples.map((each, at) => html("option", {}, label(each, at).join(" · "))),
  );
  function show(at) {
    choice.selectedIndex = (at + examples.length) % examples.length;
    shown.replaceChildren(html("div", {}, ...exampleParts(examples[choice.selectedIndex], fails)));
  }
  function pick(at) {
    show(at);
    choose(group, names[choice.selectedIndex]);
  }
  const step = (by, name, arrow) =>
    examples.length > 1 &&
    html("button", { type: "button", "aria-label": name, onclick: () => pick(choice.selectedIndex + by) }, arrow);
  show(Math.max(names.indexOf(wanted), 0));
  return [
    plainest > 0 && textButton("Show the most ordinary case", () => pick(plainest)),
    html("div", { class: "stepper" }, choice, step(-1, "Previous case", "‹"), step(1, "Next case", "›")),
    shown,
  ];
}

function extentLine({ count, far, times, input }) {
  const share = `${grouped(far)} of ${grouped(count)} cases ${far === 1 ? "is" : "are"}`;
  const many = count > 1 && far > 0 && `${share} over ${index.far} times the budget. `;
  const worst = times && `The worst is ${times} times the budget. `;
  return html("p", { class: "extent" }, many, worst, `The most ordinary input: ${input}.`);
}

// Drawn when it is first opened.
function card(group, open, wanted, choose) {
  const rest = group.count - group.examples.length;
  const content = () => [
    group.explanation && html("p", {}, group.explanation),
    extentLine(group),
    group.patterns.map((each) => html("p", { class: "pattern" }, html("b", {}, "Pattern: "), each)),
    exampleBrowser(group, wanted, choose),
    rest > 0 && html("p", { class: "note" }, `${counted(rest, "more case")} like these: see the results file.`),
  ];
  const size = [counted(group.count, "case"), group.times && `up to ${group.times}×`].filter(Boolean).join(", ");
  const onclick = () => choose(made.open ? "" : group.name, "");
  const made = html(
    "details",
    { class: `card ${colourOf(group)}`, "data-group": group.name },
    html("summary", { onclick }, html("span", {}, size), html("b", {}, group.title)),
  );
  const fill = () => made.childElementCount === 1 && made.append(html("div", {}, ...content()));
  made.ontoggle = fill;
  made.open = open;
  if (open) fill();
  return made;
}

function propertyLine({ dtype, verdicts }) {
  const chip = ([name, verdict]) =>
    html("span", { class: `cell ${verdict === "kept" ? "passed" : "known"}` }, `${name}: ${verdict}`);
  return html("p", { class: "properties" }, html("small", {}, dtype), verdicts.map(chip));
}

function tallyTable(tallies) {
  const outcomes = index.outcomes.filter((name) => tallies.some((each) => each.outcomes[name]));
  const text = (name) => html("td", {}, name);
  const counts = (found) =>
    Object.keys(found).length
      ? outcomes.map((name) => html("td", { class: name }, found[name] && grouped(found[name])))
      : html("td", { class: "partial", colspan: outcomes.length }, "not run");
  return html(
    "table",
    { class: "tallies" },
    html("tr", {}, ["dtype", "check", ...outcomes].map((name) => html("th", { scope: "col" }, name))),
    tallies.map((each) => html("tr", {}, [each.dtype, each.check].map(text), counts(each.outcomes))),
  );
}

const skipLine = ({ count, reason }) => html("p", { class: "note skip" }, `${grouped(count)}: ${reason}`);

function skipsOf(filters, row, column) {
  if (filters.state && filters.state !== "skipped") return [];
  const narrow = ({ reason, text, parts }) => {
    const within = (name) =>
      (!column || name === column) &&
      filters.columns.includes(name) &&
      hasWords(wordsLeft(filters, row, name), texts[text]);
    return { reason, count: sum(parts.filter((each) => within(columnOf(each))).map((each) => each.count)) };
  };
  return detailsOf(row).skips.map(narrow).filter((each) => each.count);
}

// `place` is a row and a column, and may name a group and a case. `actions` are close, choose and unfilter.
function panelOf(filters, place, actions) {
  const { row, column } = place;
  const found = detailsOf(row);
  const [groups, skips] = [groupsOf(filters, row, column), skipsOf(filters, row, column)];
  const cases = (...lists) => sum(lists.flat().map((each) => each.count));
  const isFiltered = cases(groups, skips) < cases(groupsOf(NO_FILTERS, row, column), skipsOf(NO_FILTERS, row, column));
  const within = (each) => (column ? columnOf(each) === column : filters.columns.includes(columnOf(each)));
  const first = groups.find((each) => each.name === place.group) ?? groups[0];
  const cards = (severity) =>
    groups
      .filter((each) => each.severity === severity)
      .map((each) => card(each, each === first, each === first && place.case, actions.choose));
  const section = (title, parts) => parts.length > 0 && [html("h3", {}, title), ...parts];
  const chosen = column || (filters.columns.length < index.columns.length ? filters.columns.join(", ") : "");
  const subtitle = [chosen || "all dtypes", row.kernel, row.target, row.flags].filter(Boolean).join(" · ");
  const accuracy = found.accuracy[chosen];
  const unfilter = textButton("Show everything", actions.unfilter);
  return html(
    "div",
    {},
    html(
      "div",
      { class: "heading" },
      html("h2", {}, `${row.op} `, html("small", {}, subtitle)),
      html("button", { type: "button", "aria-label": "Close", onclick: actions.close }, "×"),
    ),
    place.notice && html("p", { class: "caveat", role: "status" }, place.notice),
    isFiltered && html("p", { class: "note" }, "The filters hide some of what was found here. ", unfilter),
    Object.entries(SEVERITIES).map(([severity, heading]) => section(heading, cards(severity))),
    section("Known issues", cards("")),
    section("Skipped", skips.map(skipLine)),
    section("Accuracy", accuracy ? [html("p", { class: "accuracy" }, `The kernel ${accuracy}.`)] : []),
    section("Properties", found.properties.filter(within).map(propertyLine)),
    section("Cases", [tallyTable(found.tallies.filter(within)), ...found.runs.map(runLine)]),
  );
}
