// On paper, the table has every row, whatever the filters and however it is scrolled.

/** In pixels. Wider columns of groups would not fit, and become a line of text. */
const MAX_PRINTED_GROUPS = 400;
const MAX_PRINTED_FAILURES = 50;

/** @param {Table} table */
function printInFull(table) {
  addEventListener("beforeprint", () => {
    byId("printed").replaceChildren(...printedRows(table));
    if (isSingle) byId("failures").replaceChildren(...printedFailures(page.submissions[0]));
  });
  addEventListener("afterprint", () => {
    for (const id of ["printed", "failures"]) byId(id).replaceChildren();
  });
}

/**
 * A row's remarks get a line of their own, so that no column squeezes them.
 * @param {Table} table
 */
function printedRows({ view, grid, items }) {
  const all = view.columns.filter((column) => column.case === undefined);
  const groups = all.filter(({ isGroup }) => isGroup);
  const inText =
    groups.reduce((sum, { width }) => sum + width, 0) > MAX_PRINTED_GROUPS ? groups : [];
  const columns = all.filter((column) => !inText.includes(column));
  const head = el("tr", {}, ...columns.map(({ title }) => el("th", {}, title)));
  const bodies = grid.sorted(items).map((item) => {
    const cells = columns.map((column) => el("td", {}, column.cell(item)));
    const scores = inText.map((column) => `${column.title} ${column.cell(item).textContent}`);
    const lines = [scores.join(" · "), view.remarks(item)].filter(Boolean);
    const below = (/** @type {string} */ text) =>
      el("tr", {}, el("td", { className: "quiet", colSpan: columns.length }, text));
    return el("tbody", {}, el("tr", {}, ...cells), ...lines.map(below));
  });
  return [el("thead", {}, head), ...bodies];
}

/** @param {Submission} submission */
function printedFailures(submission) {
  const failed = submission.verdicts.flatMap((verdict, at) => (isProblem(verdict) ? at : []));
  const shown = failed
    .slice(0, MAX_PRINTED_FAILURES)
    .map((at) => el("section", "panel card", el("div", "evidence", ...caseDetail(submission, at))));
  const more = failed.length - shown.length;
  return more ? [...shown, el("p", "quiet", `And ${count(more, "more failure")}.`)] : shown;
}
