// What stands above the table: the headline numbers, the charts and the triage.

/**
 * Some of the table's rows.
 * @typedef {{label: string, has: (item: number) => boolean, case?: ?number}} Subset
 * @typedef {(subset: Subset) => void} Choose
 */

/** The upper ends of the bars of the timing chart, as shares of the limit. */
const TIME_BINS = [0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 1, Infinity];

/** @returns {[label: string, value: Child][]} Those without a value do not apply. */
function headlines() {
  const { submissions, findings, distribution, command } = page;
  const number = (/** @type {unknown[]} */ items) => NUMBERS.format(items.length);
  if (command === "check") {
    return [
      ["Errors", number(findings.filter(({ severity }) => severity === "error"))],
      ["Warnings", number(findings.filter(({ severity }) => severity === "warning"))],
      ["Solutions run", number(submissions)],
    ];
  }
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
  const { tone, words } = VERDICTS[only.verdict];
  const passed = `${NUMBERS.format(passes(only.verdicts))} of ${number(only.verdicts)}`;
  return [
    ["Verdict", el("span", `verdict ${tone}`, words)],
    ["Regressions", only.regressed && number(only.regressed)],
    ["Cases passed", command !== "stress" && passed],
    ["Score", command !== "stress" && showScore(only)],
    ["Slowest case", only.verdicts.some(wasRun) ? showTime(largest(only.cpu_us)) : "–"],
    ["Most memory", showMemory(largest(only.memory_kib))],
  ];
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {Child} content
 */
function card(title, subtitle, content) {
  return el("section", "panel card", el("h2", {}, title, el("span", "quiet", subtitle)), content);
}

/**
 * Each bar is a button that narrows the table to its rows.
 * @param {View} view
 * @param {{tick: string, label: string, tone?: string}[]} bins
 * @param {(item: number) => number} binOf Negative for none.
 * @param {Choose} choose
 */
function histogram(view, bins, binOf, choose) {
  const sizes = bins.map(() => 0);
  for (let item = 0; item < view.size; item++) if (binOf(item) >= 0) sizes[binOf(item)]++;
  const bars = bins.map(({ tick, label, tone }, bin) => {
    const bar = button(null, () => choose({ label, has: (item) => binOf(item) === bin }), tone);
    bar.append(
      el("b", {}, sizes[bin] > 0 && NUMBERS.format(sizes[bin])),
      el("i"),
      el("span", {}, tick),
    );
    bar.style.setProperty("--share", String(sizes[bin] / Math.max(1, ...sizes)));
    bar.title = bar.ariaLabel = `${label}: ${count(sizes[bin], view.noun)}`;
    bar.disabled = sizes[bin] === 0;
    return bar;
  });
  return el("div", "histogram", ...bars);
}

/**
 * @param {View} view
 * @param {Distribution} distribution
 * @param {Choose} choose
 */
function scoreCard(view, { bins, scored }, choose) {
  /** @param {number} item */
  function binOf(item) {
    const { score } = page.submissions[item];
    return score === null
      ? -1
      : Math.max(
          0,
          bins.findLastIndex(({ from }) => from <= score),
        );
  }
  const bars = bins.map(({ from, to }) => ({ tick: `${from}+`, label: `Score ${from} to ${to}` }));
  return card("Scores", count(scored, view.noun), histogram(view, bars, binOf, choose));
}

/**
 * @param {View} view
 * @param {Choose} choose
 */
function timeCard(view, choose) {
  const bars = TIME_BINS.map((most, bin) => {
    if (most > 1) return { tick: "over", label: "Over the time limit", tone: "warn" };
    const least = 100 * (TIME_BINS[bin - 1] ?? 0);
    return { tick: `≤${100 * most}%`, label: `${least}% to ${100 * most}% of the time limit` };
  });
  /** @param {number} item */
  function binOf(item) {
    const share = view.timeShare(item);
    return share < 0 ? -1 : TIME_BINS.findIndex((most) => share <= most);
  }
  const subtitle = view.noun === "case" ? "each case" : `each ${view.noun}'s slowest case`;
  return card("Time against the limit", subtitle, histogram(view, bars, binOf, choose));
}

/** @param {Choose} choose */
function triageCard(choose) {
  /** @param {Lead} lead */
  function item(lead) {
    const students = new Set(lead.students);
    const has = (/** @type {number} */ student) => students.has(student);
    const entry = button(null, () => choose({ label: lead.kind, has, case: lead.case }), "lead");
    entry.append(
      el("b", {}, lead.kind),
      el("span", {}, lead.text),
      el("span", "quiet", count(students.size, "student")),
    );
    return entry;
  }
  const list = page.leads.length
    ? longList(page.leads, item)
    : el("p", "quiet", "Nothing stands out.");
  const made = card(
    "Worth a look",
    page.leads.length ? count(page.leads.length, "item") : "",
    list,
  );
  made.classList.add("wide");
  return made;
}

/**
 * @param {View} view
 * @param {Choose} choose
 */
function cards(view, choose) {
  const { submissions, distribution, command } = page;
  const [{ groups, facts }] = submissions;
  const made = view.size > 1 ? [timeCard(view, choose)] : [];
  if (isSingle) {
    if (groups.length) made.push(card("Groups", "", el("div", "scrolls", showGroups(groups))));
    if (facts.length) made.push(card("Program", "", el("div", "scrolls", factList(facts))));
  } else if (command === "grade") {
    if (distribution) made.unshift(scoreCard(view, distribution, choose));
    made.push(triageCard(choose));
  }
  return made;
}
