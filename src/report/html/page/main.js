// Puts the page together, and ties the filters, the table and the details to each other.

/** @param {Child[]} content */
function setDetail(content) {
  byId("detail").replaceChildren(el("div", "evidence", ...content));
  byId("detail").scrollTop = 0;
}

/**
 * Fills the menu of verdicts and the legend with those that occur.
 * @param {View} view
 */
function listVerdicts(view) {
  const seen = new Set();
  for (let item = 0; item < view.size; item++) view.verdicts(item).forEach((it) => seen.add(it));
  const verdicts = VERDICT_ORDER.filter((verdict) => seen.has(verdict));
  byId("verdict").append(
    new Option("Any verdict", ""),
    new Option("Not passing", "!"),
    ...verdicts.map((verdict) => new Option(`${verdict}: ${VERDICTS[verdict].words}`, verdict)),
  );
  if (view.noun === "case") return;
  const entries = verdicts.map((verdict) => VERDICTS[verdict]);
  byId("legend").append(
    ...entries.map(({ mark, tone, words }) =>
      el("span", {}, el("span", `badge ${tone}`, mark), words),
    ),
    el("span", {}, "The number under a case is its pass rate."),
  );
}

/**
 * @param {View} view
 * @returns {Choose}
 */
function showTable(view) {
  const [filter, caseFilter, verdict] = ["filter", "case-filter", "verdict"].map(
    (id) => /** @type {HTMLInputElement} */ (byId(id)),
  );
  const items = Array.from({ length: view.size }, (_, item) => item);
  /** @type {?Subset} */
  let subset = null;
  /** @type {string[] | undefined} */
  let texts;
  const fold = (/** @type {string} */ text) => text.normalize().toLowerCase();

  const grid = new Grid(byId("grid"), view.headHeight, (item, column, opened) => {
    setDetail(view.detail(item, column));
    if (opened) byId("detail").focus();
  });

  function refresh() {
    const [query, caseQuery] = [filter, caseFilter].map(({ value }) => fold(value.trim()));
    /** @param {?Verdict} own */
    const wanted = (own) => (verdict.value === "!" ? own && own !== "AC" : own === verdict.value);
    const kept = items.filter(
      (item) =>
        (!subset || subset.has(item)) &&
        (!verdict.value || view.verdicts(item).some(wanted)) &&
        (!query || (texts ??= items.map((it) => fold(view.text(it))))[item].includes(query)),
    );
    const columns = view.columns.filter(
      (it) => it.case === undefined || fold(it.title).includes(caseQuery),
    );
    const some = kept.length < view.size ? `${NUMBERS.format(kept.length)} of ` : "";
    byId("shown").textContent = some + count(view.size, view.noun);
    byId("subset").hidden = !subset;
    byId("subset").textContent = `${subset?.label} ×`;
    byId("subset").ariaLabel = `Clear the filter: ${subset?.label}`;
    if (!kept.length) setDetail([]);
    grid.show(kept, columns);
  }

  /** @param {?Subset} chosen */
  function choose(chosen) {
    subset = chosen;
    if (chosen) filter.value = caseFilter.value = verdict.value = "";
    refresh();
    if (chosen)
      grid.moveTo(
        0,
        grid.columns.findIndex((it) => it.case === (chosen.case ?? -1)),
      );
    grid.root.focus();
  }

  filter.placeholder = filter.ariaLabel = `Filter ${view.noun}s`;
  caseFilter.hidden = view.noun === "case";
  for (const input of [filter, caseFilter, verdict]) input.oninput = refresh;
  byId("subset").onclick = () => choose(null);
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const typing = [filter, caseFilter, verdict].some((input) => input === event.target);
    if (event.key === (typing ? "Enter" : "Escape") && event.target !== verdict) {
      if (event.target === grid.root) choose(null);
      grid.root.focus();
    } else if (!typing && event.key === "/") {
      filter.focus();
    } else if (!typing && (event.key === "n" || event.key === "p")) {
      grid.seek(event.key === "n" ? 1 : -1, view.isProblem);
      grid.root.focus();
    } else {
      return;
    }
    event.preventDefault();
  });

  listVerdicts(view);
  refresh();
  if (view.noun === "case" && !view.isProblem(0, view.columns[0])) grid.seek(1, view.isProblem);
  return choose;
}

function main() {
  const { command, title, submissions, findings } = page;
  document.title = `${title} · grader ${command}`;
  byId("command").textContent = command;
  byId("title").textContent = title;
  byId("facts").append(factList(page.facts));
  byId("incomplete").hidden = page.complete;
  for (const [label, value] of headlines()) {
    if (value) byId("tiles").append(el("div", {}, el("dt", {}, label), el("dd", {}, value)));
  }
  if (findings.length) {
    byId("findings").append(
      card("Findings", count(findings.length, "item"), longList(findings, showFinding)),
    );
  }

  const [first] = submissions;
  if (!first) {
    byId("workspace").hidden = true;
  } else if (isSingle && !page.cases.length) {
    byId("table").hidden = true;
    setDetail(submissionDetail(first));
  } else {
    const view = isSingle ? casesView(first) : classView();
    if (isSingle && first.message) {
      byId("findings").append(card("Message", "", scrollingText(first.message)));
    }
    byId("cards").append(...cards(view, showTable(view)));
  }
}

main();
