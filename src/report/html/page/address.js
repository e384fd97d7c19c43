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
 * An address may be from an earlier grading. Its row then counts for more than its filters, and a
 * notice says what no longer holds.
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

  const wanted = parts.get("row");
  const item = wanted === null ? -1 : view.keys.indexOf(wanted);
  const isFilteredOut = item >= 0 && !grid.items.includes(item);
  let notice = "";
  if (wanted !== null && item < 0) {
    notice = `The link is to ${wanted}, but these results have no such ${view.noun}.`;
  } else if (isFilteredOut || (parts.has("subset") && !table.subset)) {
    notice = "The results have changed since the link was made, so its filter is dropped.";
  }
  byId("stale").textContent = notice;
  byId("stale").hidden = !notice;
  if (isFilteredOut) {
    for (const input of Object.values(inputs)) input.value = "";
    table.subset = null;
    table.refresh();
  }
  if (item >= 0) {
    const column = grid.columns.map(columnKey).indexOf(parts.get("column") ?? "");
    grid.moveTo(grid.items.indexOf(item), column);
  } else if (wanted !== null) {
    setDetail([el("p", "quiet", notice)]);
    listCode();
  }
  if (wanted !== null) byId("workspace").scrollIntoView();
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
