// The table with its filters, and the details of the cell under its cursor.

/**
 * Some of the table's rows. The page's address names it by its `key`.
 * @typedef {{key: string, label: string, has: (item: number) => boolean, case?: ?number}} Subset
 */

class Table {
  /** @type {?Subset} */ subset = null;
  inputs = { filter: field("filter"), cases: field("case-filter"), verdict: field("verdict") };

  /** @param {View} view */
  constructor(view) {
    this.view = view;
    this.items = Array.from({ length: view.size }, (_, item) => item);
    this.grid = new Grid(byId("grid"), view, (item, column, opened) => {
      setDetail(view.detail(item, column));
      const at = isSingle ? item : column.case;
      listCode(page.submissions[isSingle ? 0 : item], page.cases[at ?? -1]?.part);
      if (opened) byId("detail").focus();
    });
    const { filter, cases } = this.inputs;
    filter.placeholder = filter.ariaLabel = `Find ${view.noun}s`;
    cases.hidden = view.noun === "case";
    for (const input of Object.values(this.inputs)) input.oninput = () => this.refresh();
    byId("subset").onclick = () => this.choose(null);
    document.addEventListener("keydown", (event) => this.press(event));
    listVerdicts(view);
  }

  refresh() {
    const { view, subset } = this;
    const { filter, cases, verdict } = this.inputs;
    const chosen = cases.value.trim() ? new Set(findCases(cases.value)) : null;
    const columns = view.columns.filter(
      (it) => it.case === undefined || !chosen || chosen.has(it.case),
    );
    /** @param {?Verdict} own */
    const wanted = (own) => (verdict.value === "!" ? isProblem(own) : own === verdict.value);
    const kept = (filter.value.trim() ? view.find(filter.value) : this.items).filter(
      (item) =>
        (!subset || subset.has(item)) &&
        (!verdict.value || view.verdicts(item, chosen).some(wanted)),
    );
    const some = kept.length < view.size ? `${NUMBERS.format(kept.length)} of ` : "";
    byId("shown").textContent = some + count(view.size, view.noun);
    byId("subset").hidden = !subset;
    byId("subset").textContent = `× ${subset?.label}`;
    byId("subset").ariaLabel = byId("subset").title = `Clear the filter: ${subset?.label}`;
    this.grid.show(kept, columns);
    if (kept.length) return;
    setDetail([el("p", "quiet", `No ${view.noun} matches the filters.`)]);
    listCode();
  }

  /** @param {?Subset} subset */
  choose(subset) {
    this.subset = subset;
    if (subset) for (const input of Object.values(this.inputs)) input.value = "";
    this.refresh();
    const column = this.grid.columns.findIndex((it) => it.case === (subset?.case ?? -1));
    if (subset) this.grid.moveTo(0, column);
    this.grid.focus();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    // An input method takes Enter and Escape for the word that it is composing.
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { grid, inputs } = this;
    const typing = Object.values(inputs).some((input) => input === event.target);
    if (event.target === fileMenu && event.key !== "Escape") return;
    if (event.key === (typing ? "Enter" : "Escape") && event.target !== inputs.verdict) {
      if (event.target === grid.root) this.choose(null);
      grid.focus();
    } else if (!typing && event.key === "/") {
      inputs.filter.focus();
    } else if (!typing && (event.key === "n" || event.key === "p")) {
      grid.seek(event.key === "n" ? 1 : -1, this.view.isProblem);
      grid.focus();
    } else {
      return;
    }
    event.preventDefault();
  }
}

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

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
  for (let item = 0; item < view.size; item++) {
    for (const verdict of view.verdicts(item, null)) seen.add(verdict);
  }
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
    el("span", {}, "The number under a case is the percentage that pass it."),
  );
}
