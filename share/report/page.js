// The page's sections, from the report that share/report.schema.json describes.

const {report, pictures} = JSON.parse(document.getElementById("data").textContent);
const secondsOf = (site) => site.waiting_seconds + site.moving_seconds;
const bytesOf = (site) => Math.max(site.bytes_sent, site.bytes_received);
const algorithmsOf = (site) => (site ? [...new Set(site.algorithms.map((each) => each.algorithm))].join(", ") : "–");
const timeColumn = (title, value) =>
  ({title, value: (row) => value(row) ?? -1, show: (row) => (value(row) >= 0 ? inSeconds(value(row)) : "–")});
const countColumn = (title, value) =>
  ({title, value: (row) => value(row) ?? -1, show: (row) => (value(row) >= 0 ? grouped(value(row)) : "–")});
const siteColumns = [
  {title: "Call", isText: true, value: (site) => site.call},
  {title: "Site", isText: true, kind: "name", value: (site) => site.place.text},
];

function header(sections) {
  const {runs, errors, warnings} = report;
  const lacksRuns = report.checked_runs < report.min_runs;
  const verdict = errors + warnings ? `${counted(errors, "error")}, ${counted(warnings, "warning")}`
    : lacksRuns ? "Too few checked runs" : "No findings";
  const subject = runs.length > 1 ? counted(runs.length, "run") : runs[0].label;
  document.title = visible(`${subject}: ${verdict} – collshim`);
  const link = (target) => Object.assign(element("a", target.firstChild.textContent), {href: `#${target.id}`});
  return element("header",
    element("h1", `${subject}: `,
      element(`span.${errors || lacksRuns ? "error" : warnings ? "warning" : "good"}`, verdict)),
    element("p.soft", `${counted(report.checked, "call")} checked by collshim ${report.collshim}`,
      runs.length === 1 && runs[0].ranks > 0 &&
        ` on ${counted(runs[0].ranks, "rank")} and ${counted(runs[0].nodes, "node")}, ${runs[0].started}`,
      lacksRuns && `. ${counted(report.checked_runs, "checked run")}, fewer than ${report.min_runs}`),
    element("nav", sections.map(link)));
}

function caveats() {
  const noted = report.runs.filter((run) => run.notes.length);
  return noted.length > 0 && element("div.card.of-warning",
    noted.slice(0, 5).map((run) => element("div",
      element("strong", `${run.partial ? "Partial run" : "Run"} “${run.label}”: `), `${run.notes.join("; ")}.`)),
    noted.length > 5 && element("div", `${noted.length - 5} more have notes under Runs.`));
}

function matrix(title, rows, differs, names) {
  return element("figure", element("figcaption", title), element("table.matrix",
    element("tr", element("th", "to"), rows.map((row, to) => element("th", names[to]))),
    rows.map((row, from) => element("tr", element("th", `from ${names[from]}`),
      row.map((cell, to) => element(differs[from][to] ? "td.differs" : "td", cell))))));
}

function excerpt({path, line, first_line: first, lines}) {
  return [element("code.soft", `${path}:${line}`), element("pre", lines.map((text, index) =>
    element(first + index === line ? "span.marked" : "span",
      `${String(first + index).padStart(5)}  ${text.replaceAll("\t", "    ")}`)))];
}

// The details hold the matrices as text too: a caption, a heading with the members' names, and the rows.
function withoutMatrices({details, matrices}) {
  const at = matrices ? details.findIndex((line) => line.startsWith(`${matrices.unit} as sent`)) : -1;
  if (at < 0) return {details, names: matrices?.sent.map((row, member) => member)};
  return {
    details: [...details.slice(0, at), ...details.slice(at + 2 + matrices.sent.length)],
    names: details[at + 1].split("|")[1].trim().split(/ +/),
  };
}

function findingCard(finding) {
  const {severity, communicator, matrices, ranks} = finding;
  const {details, names} = withoutMatrices(finding);
  const labels = [...new Set(finding.runs.map((run) => report.runs[run].label))];
  const stacks = new Map(ranks.filter((line) => line.stack).map((line) => [line.world_rank, line.stack]));
  return element(`article.card.of-${severity}`,
    element("h3", element(`span.${severity}`, `${severity}: ${finding.code}`),
      ` in ${finding.call} on ${communicator.name} (${counted(communicator.size, "rank")}), call ${finding.sequence}`),
    element("p.soft", `Seen ${counted(finding.count, "time")} in ${counted(finding.runs.length, "run")}: `,
      labels.slice(0, 8).join(", "), labels.length > 8 && ", …"),
    element("table", ranks.map((line) => element("tr", element("td", line.text),
      element("td", element("code", line.argument)), element("td.soft", line.site?.text)))),
    details.map((line) => element("p", line)),
    finding.hint && element("p", element("strong", "Hint: "), finding.hint),
    matrices && element("div.beside",
      matrix(`Sent, in ${matrices.unit}`, matrices.sent, matrices.differs, names),
      matrix("Expected: the receive matrix, transposed", matrices.expected, matrices.differs, names)),
    finding.sources.map(excerpt),
    element("details", element("summary", "Stacks and suppression"),
      [...stacks].map(([rank, stack]) =>
        [`World rank ${rank}`, element("pre", stack.map((frame) => element("span", frame.text)))]),
      finding.suppression &&
        ["For check.suppress", element("pre", element("span", JSON.stringify(finding.suppression)))],
      element("p", element("code", `collshim explain ${finding.code}`), " gives the rule and an example.")));
}

function siteTable() {
  const most = largest(report.sites.map(secondsOf));
  const part = (paint, seconds) => {
    const node = element(`span.${paint}`);
    node.style.width = `${most ? 100 * seconds / most : 0}%`;
    return node;
  };
  const explained = (site) => Object.assign(element("span", algorithmsOf(site)),
    {title: site.algorithms.map((each) => visible(`${each.algorithm}, ${counted(each.calls, "call")}: ${each.why}`))
      .join("\n")});
  const [seconds, duration] = ["seconds", "duration_seconds"].map((name) => sum(report.runs.map((run) => run[name])));
  return [
    element("p.soft", `A rank spent ${inSeconds(seconds)} of ${inSeconds(duration)} in these calls: `,
      key("first", "waiting for late ranks"), key("second", "moving data")),
    sortableTable([
      ...siteColumns,
      timeColumn("Total", secondsOf),
      {title: "Share", value: secondsOf, show: (site) =>
        element("div.bar", part("first", site.waiting_seconds), part("second", site.moving_seconds))},
      timeColumn("Waiting", (site) => site.waiting_seconds),
      timeColumn("Moving", (site) => site.moving_seconds),
      {title: "Usually last", value: (site) => site.last?.rank ?? -1,
        show: (site) => (site.last ? `rank ${site.last.rank}` : "–")},
      countColumn("Calls", (site) => site.calls),
      {title: "Data", value: bytesOf, show: (site) => inBytes(bytesOf(site))},
      {title: "Algorithm", isText: true, value: algorithmsOf, show: explained},
    ], report.sites, 2),
  ];
}

function comparisonTable({baseline, current, sites}) {
  const total = (side) => `${inSeconds(side.seconds)} of ${inSeconds(side.duration_seconds)} over ` +
    counted(side.runs, "run") + (side.partial ? " (partial)" : "");
  const columnsOf = (side, when) => [
    countColumn(`Calls ${when}`, (row) => row[side]?.calls),
    timeColumn(`Waiting ${when}`, (row) => row[side]?.waiting_seconds),
    timeColumn(`Moving ${when}`, (row) => row[side]?.moving_seconds),
  ];
  const speedup = (row) => (row.speedup ? element(
    row.speedup > 1.05 ? "strong.good" : row.speedup < 0.95 ? "strong.error" : "span", `${row.speedup.toFixed(2)}×`)
    : "–");
  return [
    element("p.soft", `In collective calls before: ${total(baseline)}. Now: ${total(current)}.`),
    sortableTable([
      ...siteColumns, ...columnsOf("baseline", "before"), ...columnsOf("current", "now"),
      {title: "Speed-up per call", value: (row) => row.speedup ?? 0, show: speedup},
      {title: "Algorithm", isText: true,
        value: (row) => `${algorithmsOf(row.baseline)} → ${algorithmsOf(row.current)}`},
    ], sites),
  ];
}

function runTable() {
  return sortableTable([
    {title: "Run", isText: true, kind: "name", value: (run) => run.label,
      show: (run) => [run.label, element("div.soft", run.directory)]},
    {title: "Status", isText: true, kind: "name", value: (run) => run.status,
      show: (run) => [run.status, run.partial && ", partial", element("div.soft", run.notes.join("; "))]},
    countColumn("Ranks", (run) => run.ranks),
    countColumn("Checked", (run) => run.checked),
    countColumn("Errors", (run) => run.errors),
    countColumn("Warnings", (run) => run.warnings),
    timeColumn("In calls", (run) => run.seconds),
    timeColumn("Duration", (run) => run.duration_seconds),
  ], report.runs);
}

// The sections that show one run at a time.
function pictureSections() {
  const lacking = (text) => element("p.soft", text);
  const parts = [
    ["timeline", "Timeline", (each) => each.timeline, (each) => timeline(each.timeline, report.runs[each.run])],
    ["traffic", "Traffic", (each) => each.communicators.length, (each) => [
      element("div.tiles", each.communicators.map(heatMap)),
      each.more_communicators > 0 && lacking(`summary.json has ${each.more_communicators} more, with less traffic.`)]],
    ["files", "Files", (each) => each.files.length, (each) => [
      each.files.map((file) => fileMap(file, report.runs[each.run])),
      each.has_more_files && lacking("Further files are not shown.")]],
  ].filter(([, , has]) => pictures.some(has)).map(([id, title, has, draw]) => {
    const holder = element("div");
    const show = (each) =>
      holder.replaceChildren(element("div", has(each) ? draw(each) : lacking("This run has none.")));
    return {node: section(id, title, holder), show};
  });
  const choice = element("select", pictures.map(({run}) =>
    element("option", `${report.runs[run].label} (${report.runs[run].directory.split("/").at(-1)})`)));
  const showChosen = () => {
    parts.forEach((part) => part.show(pictures[choice.selectedIndex]));
    repaintAll();
  };
  choice.addEventListener("change", showChosen);
  choice.selectedIndex = Math.max(pictures.findIndex((each) => each.timeline), 0);
  if (pictures.length > 1) {
    parts[0]?.node.firstChild.after(element("p", element("label", "Pictures of the run ", choice),
      pictures.length < report.runs.length && ` (${pictures.length} of ${report.runs.length} runs have pictures)`));
  }
  showChosen();
  return parts.map((part) => part.node);
}

function showPage() {
  const {findings, advice, sites, comparison} = report;
  const sized = sites.filter((site) => bytesOf(site) > 0 && site.sizes.length).slice(0, 12);
  const sections = [
    findings.length > 0 && section("findings", "Findings", findings.map(findingCard)),
    sites.length > 0 && section("sites", "Call sites", siteTable()),
    comparison && section("comparison", "Against the baseline", comparisonTable(comparison)),
    advice.length > 0 && section("advice", "Advice",
      element("div.card", element("ul", advice.map((piece) => element("li", piece.text))))),
    ...pictureSections(),
    sized.length > 0 && section("sizes", "Message sizes",
      element("p.soft", "Calls at the costliest sites, by the bytes that a rank sent or received in them."),
      element("div.tiles", sized.map(histogram))),
    section("runs", "Runs", runTable()),
  ].filter(Boolean);
  document.querySelector("main").append(...[header(sections), caveats(), ...sections].filter(Boolean));
  repaintAll();
  new ResizeObserver(repaintAll).observe(document.querySelector("main"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaintAll);
}

showPage();
