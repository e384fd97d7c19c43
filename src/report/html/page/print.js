// On paper, the table has every row, whatever the filters and however it is scrolled.

/** @param {Table} table */
function printInFull({ view, grid, items }) {
  addEventListener("beforeprint", () => {
    const columns = view.columns.filter((column) => column.case === undefined);
    const head = el("tr", {}, ...columns.map(({ title }) => el("th", {}, title)), el("th"));
    const body = el("tbody");
    for (const item of grid.sorted(items)) {
      const cells = columns.map((column) => el("td", {}, column.cell(item)));
      body.append(el("tr", {}, ...cells, el("td", "quiet", view.remarks(item))));
    }
    byId("printed").replaceChildren(el("thead", {}, head), body);
  });
  addEventListener("afterprint", () => byId("printed").replaceChildren());
}
