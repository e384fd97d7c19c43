// What deserves a look in a class: a tab for each section that the terminal prints.

/** For each section, the students of each of its entries. */
const leadSubsets = page.leads.map(({ title, entries }) =>
  entries.map(({ cells, students, case: at }) => ({
    // Its place in the list would be another entry's after the next grading.
    key: `${title}: ${cells[0].slice(0, 80)}`,
    label: `${title}: ${cells[0]}`,
    case: at,
    /** @param {number} item */
    has: (item) =>
      students ? students.includes(item) : isProblem(page.submissions[item].verdicts[at ?? -1]),
  })),
);

/**
 * @param {Lead} lead
 * @param {() => void} onclick
 */
function showLead({ cells: [text, ...figures], quote, notes }, onclick) {
  const entry = button(el("span", {}, text), onclick, "lead");
  entry.append(...figures.map((figure) => el("span", "quiet", figure)));
  const lines = notes.map(([label, note]) => el("p", "quiet", `${label} ${note}`));
  return el("div", {}, entry, quote && el("pre", {}, quote), ...lines);
}

/** @param {Table} table */
function leadsCard(table) {
  const panels = page.leads.map(({ title, entries, advice }, section) => {
    const list = longList(entries, (lead, entry) =>
      showLead(lead, () => table.choose(leadSubsets[section][entry])),
    );
    list.append(...advice.map((text) => el("p", "hint", text)));
    return el("div", "tab", el("h3", {}, title), list);
  });
  const tabs = page.leads.map(({ title, entries }, section) => {
    const tab = button(title, () => open(section));
    tab.append(el("b", {}, NUMBERS.format(entries.length)));
    return tab;
  });
  /** @param {number} chosen */
  function open(chosen) {
    for (const [section, tab] of tabs.entries()) {
      tab.ariaPressed = String(section === chosen);
      panels[section].classList.toggle("open", section === chosen);
    }
  }
  open(0);
  const content = tabs.length
    ? el("div", {}, el("div", "tabs", ...tabs), ...panels)
    : el("p", "quiet", "Nothing stands out.");
  return card("Worth a look", "", content, "wide");
}
