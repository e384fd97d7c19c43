// What stands above the table: the headline numbers, the charts and the tables of facts.

/** @typedef {{title: string, subtitle: string, bars: (Subset & {tick: string, tone?: string})[]}} Chart */

/** The upper ends of the bars of the timing chart, as shares of the limit. */
const TIME_BINS = [0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 1, Infinity];

/** @returns {[label: string, value: Child][]} Those without a value do not apply. */
function headlines() {
  const { submissions, distribution, command } = page;
  const number = (/** @type {unknown[]} */ items) => NUMBERS.format(items.length);
  if (command === "check") return page.headlines;
  if (!isSingle) {
    return [
      ["Students", number(submissions)],
      ["Median score", String(distribution?.median ?? "–")],
      ["Mean score", String(distribution?.mean ?? "–")],
      ["Full marks", NUMBERS.format(distribution?.full_marks ?? 0)],
      ["Without a score", number(submissions.filter(({ score }) => score === null))],
    ];
  }
  const [only] = submissions;
  const result = /** @type {Verdict | undefined} */ (page.headlines[0]?.[1]);
  // A run that was stopped has no verdict.
  const { tone, words } = VERDICTS[result ?? only.verdict] ?? VERDICTS.SKIPPED;
  const passed = `${NUMBERS.format(passes(only.verdicts))} of ${number(only.verdicts)}`;
  return [
    [result ? "Result" : "Verdict", el("span", `verdict ${tone}`, result ?? words)],
    ["Regressions", only.regressed && number(only.regressed)],
    ["Cases passed", command !== "stress" && page.cases.length > 0 && passed],
    ["Score", command !== "stress" && !only.under_test && showScore(only)],
    ["Slowest case", only.verdicts.some(wasRun) ? showTime(largest(only.cpu_us)) : "–"],
    ["Most memory", showMemory(largest(only.memory_kib))],
  ];
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {Child} content
 */
function card(title, subtitle, content, className = "") {
  const heading = el("h2", {}, title, el("span", "quiet", subtitle));
  return el("section", `panel card ${className}`, heading, content);
}

/** @param {TextTable} table */
function tableCard({ title, columns, rows }) {
  const head = columns.some(Boolean) && el("tr", {}, ...columns.map((it) => el("th", {}, it)));
  const lines = rows.map((row) => el("tr", {}, ...row.map((it) => el("td", {}, it))));
  const table = el("table", "plain", el("thead", {}, head), el("tbody", {}, ...lines));
  return card(title, "", el("div", { className: "scrolls", tabIndex: 0 }, table), "text-table");
}

/** @param {Submission} submission */
function programCards({ groups, facts }) {
  const made = [];
  if (groups.length) made.push(card("Groups", "", el("div", "scrolls", showGroups(groups))));
  if (facts.length) made.push(card("Program", "", el("div", "scrolls", factList(facts))));
  return made;
}

/**
 * Each bar is a button that narrows the table to its rows.
 * @param {Chart} chart
 * @param {Table} table
 */
function histogram({ title, subtitle, bars }, table) {
  const sizes = bars.map(({ has }) => table.items.filter(has).length);
  const buttons = bars.map((subset, place) => {
    const size = sizes[place];
    const bar = button(null, () => table.choose(subset), subset.tone);
    bar.append(el("b", {}, size > 0 && NUMBERS.format(size)), el("i"), el("span", {}, subset.tick));
    bar.style.setProperty("--share", String(size / Math.max(1, ...sizes)));
    bar.title = bar.ariaLabel = `${subset.label}: ${count(size, table.view.noun)}`;
    bar.disabled = size === 0;
    return bar;
  });
  return card(title, subtitle, el("div", "histogram", ...buttons));
}

/**
 * @param {View} view
 * @param {Distribution} distribution
 * @returns {Chart}
 */
function scoreChart(view, { bins, scored }) {
  const binOf = page.submissions.map(({ score }) =>
    score === null
      ? -1
      : Math.max(
          0,
          bins.findLastIndex(({ from }) => from <= score),
        ),
  );
  const bars = bins.map(({ from, to }, bin) => ({
    key: `score-${bin}`,
    tick: `${from}+`,
    label: `Score ${from} to ${to}`,
    has: (/** @type {number} */ item) => binOf[item] === bin,
  }));
  return { title: "Scores", subtitle: count(scored, view.noun), bars };
}

/**
 * @param {View} view
 * @returns {Chart}
 */
function timeChart(view) {
  const binOf = view.keys.map((_, item) => {
    const share = view.timeShare(item);
    return share < 0 ? -1 : TIME_BINS.findIndex((most) => share <= most);
  });
  const bars = TIME_BINS.map((most, bin) => {
    const subset = { key: `time-${bin}`, has: (/** @type {number} */ item) => binOf[item] === bin };
    if (most > 1) return { ...subset, tick: "over", label: "Over the time limit", tone: "warn" };
    const label = `${100 * (TIME_BINS[bin - 1] ?? 0)}% to ${100 * most}% of the time limit`;
    return { ...subset, tick: `≤${100 * most}%`, label };
  });
  const subtitle = view.noun === "case" ? "each case" : "slowest case";
  return { title: "Time against the limit", subtitle, bars };
}
