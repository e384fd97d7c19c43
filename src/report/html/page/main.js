// Puts the page together.

/** @param {View} view */
function showResults(view) {
  const table = new Table(view);
  const { distribution, command } = page;
  const charts = view.size > 1 ? [timeChart(view)] : [];
  if (distribution && !isSingle) charts.unshift(scoreChart(view, distribution));
  byId("cards").append(...charts.map((chart) => histogram(chart, table)));
  if (isSingle) byId("cards").append(...programCards(page.submissions[0]));
  else if (command === "grade") byId("cards").append(leadsCard(table));

  keepInAddress(table, [...charts.flatMap(({ bars }) => bars), ...leadSubsets.flat()]);
  if (isSingle && !location.hash && !view.isProblem(0, view.columns[0])) {
    table.grid.seek(1, view.isProblem);
  }
  printInFull(table);
}

function main() {
  const { command, title, submissions, findings, tables } = page;
  document.title = `${title} · grader ${command}`;
  byId("command").textContent = command;
  byId("title").textContent = title;
  byId("facts").append(factList(page.facts));
  byId("incomplete").hidden = page.complete;
  byId("skip").onclick = () => byId("workspace").focus();
  for (const [label, value] of headlines()) {
    if (value) byId("tiles").append(el("div", {}, el("dt", {}, label), el("dd", {}, value)));
  }
  const hasCode = submissions.some(({ parts }) => parts.some(({ code }) => code.length));
  byId("panes").classList.toggle("with-code", hasCode);
  const [first] = submissions;
  if (findings.length) {
    const list = longList(findings, showFinding);
    byId("findings").append(card("Findings", count(findings.length, "item"), list));
  }
  byId("findings").append(...tables.map(tableCard));
  if (!first) {
    byId("workspace").hidden = true;
  } else if (isSingle && !page.cases.length) {
    byId("table").hidden = true;
    setDetail(submissionDetail(first));
    listCode(first);
  } else {
    for (const { title, text, part } of isSingle ? first.messages : []) {
      byId("findings").append(card(title, "", linkedText(text, first.parts[part].code)));
    }
    showResults(isSingle ? casesView(first) : classView());
  }
}

main();
