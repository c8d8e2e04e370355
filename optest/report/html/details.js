// The panel for one cell, or for a whole row: its failures, known issues, skips and counts.

const columnOf = ({ dtype, check }) => (check === "zero_size" ? ZERO_SIZE : dtype);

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

function exampleParts({ call, message, rerun, picture }, failed) {
  const absent = failed && html("p", { class: "note" }, "No pictures: the results do not locate this failure.");
  return [
    call && html("pre", { class: "call note" }, call),
    html("pre", { class: "message" }, message),
    command(rerun),
    picture ? pictures(picture) : absent,
  ];
}

// One example at a time, as a cause may have thousands.
function exampleBrowser(examples, failed) {
  const shown = html("div");
  const name = (each) => [each.line && `line ${each.line}`, each.dtype, each.check, each.case].filter(Boolean);
  const choice = html(
    "select",
    { "aria-label": "Case", onchange: () => show(choice.selectedIndex) },
    examples.map((each) => html("option", {}, name(each).join(" · "))),
  );
  function show(at) {
    choice.selectedIndex = (at + examples.length) % examples.length;
    shown.replaceChildren(html("div", {}, ...exampleParts(examples[choice.selectedIndex], failed)));
  }
  const step = (by, name, arrow) =>
    examples.length > 1 &&
    html("button", { type: "button", "aria-label": name, onclick: () => show(choice.selectedIndex + by) }, arrow);
  show(Math.max(examples.findIndex((each) => each.picture), 0));
  return [html("div", { class: "stepper" }, choice, step(-1, "Previous case", "‹"), step(1, "Next case", "›")), shown];
}

// Drawn when it is first opened.
function card(state, title, count, open, content) {
  const made = html(
    "details",
    { class: `card ${state}` },
    html("summary", {}, html("b", {}, title), html("span", {}, counted(count, "case"))),
  );
  const fill = () => made.childElementCount === 1 && made.append(html("div", {}, ...content()));
  made.ontoggle = fill;
  made.open = open;
  if (open) fill();
  return made;
}

function causeCard({ summary, patterns, count, examples }, at) {
  const rest = count - examples.length;
  return card("failed", summary, count, at === 0, () => [
    patterns.map((each) => html("p", { class: "pattern" }, html("b", {}, "Pattern: "), each)),
    exampleBrowser(examples, true),
    rest > 0 && html("p", { class: "note" }, `${counted(rest, "more case")} like these: see the results file.`),
  ]);
}

function issueCard({ name, summary, count, examples }, open) {
  return card("known", name, count, open, () => [html("p", {}, summary), exampleBrowser(examples, false)]);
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

function detailsOf(row, column, close) {
  const found = stored(`row-${row.number}`);
  const within = (each) => !column || columnOf(each) === column;
  const narrowed = (groups) =>
    groups
      .map((group) => ({
        ...group,
        count: sum(group.counts.filter(within).map((each) => each.count)),
        examples: group.examples?.filter(within),
      }))
      .filter((group) => group.count);
  const [causes, issues, skips] = [found.causes, found.issues, found.skips].map(narrowed);
  const section = (title, parts) => parts.length > 0 && [html("h3", {}, title), ...parts];
  const subtitle = [column || "all dtypes", row.kernel, row.target].filter(Boolean).join(" · ");
  return html(
    "div",
    {},
    html(
      "div",
      { class: "heading" },
      html("h2", {}, `${row.op} `, html("small", {}, subtitle)),
      html("button", { type: "button", "aria-label": "Close", onclick: close }, "×"),
    ),
    section("Failures", causes.map(causeCard)),
    section("Known issues", issues.map((each, at) => issueCard(each, at === 0 && !causes.length))),
    section("Cases", [tallyTable(found.tallies.filter(within))]),
    section("Skipped", skips.map((each) => html("p", { class: "note" }, `${grouped(each.count)}: ${each.summary}`))),
  );
}
