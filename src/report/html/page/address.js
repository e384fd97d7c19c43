// The view is kept in the page's address, so that a reload or a shared link shows the same.

/** @param {Column} column */
function columnKey({ title, case: at }) {
  return at === undefined ? title : `case:${title}`;
}

/** @param {Table} table */
function addressOf({ view, grid, inputs, subset }) {
  const parts = {
    ...Object.fromEntries(Object.entries(inputs).map(([name, { value }]) => [name, value])),
    subset: subset?.key,
    sort: grid.order && (grid.order.direction > 0 ? "" : "-") + columnKey(grid.order.by),
    row: grid.item !== undefined && view.keys[grid.item],
    column: grid.column > 0 && columnKey(grid.columns[grid.column]),
  };
  const given = Object.entries(parts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#${new URLSearchParams(given)}`;
}

/**
 * What the address names and this page lacks, as after a regrading, is passed over.
 * @param {Table} table
 * @param {Subset[]} subsets
 */
function followAddress(table, subsets) {
  const { view, grid, inputs } = table;
  const parts = new URLSearchParams(location.hash.slice(1));
  for (const [name, input] of Object.entries(inputs)) input.value = parts.get(name) ?? "";
  table.subset = subsets.find(({ key }) => key === parts.get("subset")) ?? null;
  const sort = parts.get("sort") ?? "";
  const by = view.columns.find((it) => columnKey(it) === sort.replace(/^-/, ""));
  grid.order = by ? { by, direction: sort.startsWith("-") ? -1 : 1 } : null;
  table.refresh();
  const row = grid.items.findIndex((item) => view.keys[item] === parts.get("row"));
  if (row < 0) return;
  grid.moveTo(row, grid.columns.map(columnKey).indexOf(parts.get("column") ?? ""));
  byId("workspace").scrollIntoView();
}

/**
 * @param {Table} table
 * @param {Subset[]} subsets
 */
function keepInAddress(table, subsets) {
  followAddress(table, subsets);
  addEventListener("hashchange", () => followAddress(table, subsets));
  // Not on every move: browsers limit how often the address may change, and a held key is faster.
  for (const kind of ["click", "keyup", "input"]) {
    document.addEventListener(kind, () => {
      const address = addressOf(table);
      if (address !== location.hash) history.replaceState(null, "", address);
    });
  }
}
