// The two tables: submissions by cases, or the cases of one submission.

/**
 * @typedef {object} View
 * @property {string} noun What a row is.
 * @property {number} size
 * @property {number} headHeight
 * @property {number} pins How many columns stay in view.
 * @property {Column[]} columns
 * @property {string[]} keys What each row is known by.
 * @property {(query: string) => number[]} find
 * @property {(item: number, cases: ?Set<number>) => (?Verdict)[]} verdicts On these cases, or on all.
 * @property {(item: number) => string} remarks What a printed row says besides its columns.
 * @property {(item: number) => number} timeShare
 * @property {(item: number, column: Column) => boolean} isProblem Where `n` and `p` stop.
 * @property {(item: number, column: Column) => Child[]} detail
 */

/** The facts that a search tries when it finds no name or id. */
const SEARCHED = ["Language", "Diagnosis", "To review", "Note"];

/** @param {string} text */
function textCell(text, className = "") {
  return el("div", { className, title: text }, el("span", "clipped", text));
}

/** @param {string[]} texts */
function widthFor(texts) {
  return Math.min(300, 40 + 7.2 * Math.max(10, largest(texts.map((text) => text.length))));
}

/**
 * @param {string} title
 * @param {number} width
 * @param {(item: number) => number} key
 * @param {(item: number) => Child[]} content
 * @returns {Column}
 */
function numberColumn(title, width, key, content) {
  const head = () => el("div", "number", title);
  return { title, width, key, head, cell: (item) => el("div", "number", ...content(item)) };
}

/**
 * @param {(item: number) => Verdict} verdict
 * @returns {Column}
 */
function verdictColumn(verdict, width = 76) {
  const cell = (/** @type {number} */ item) => el("div", {}, badge(verdict(item)));
  return { title: "Verdict", width, key: (item) => rank(verdict(item)), cell };
}

/**
 * @param {Submission} submission
 * @returns {View}
 */
function casesView(submission) {
  const { verdicts, cpu_us, wall_us, memory_kib } = submission;
  const regressed = new Set(submission.regressed);
  const names = page.cases.map(({ name }) => name);
  /** @type {(at: number, text: string) => string} */
  const ifRun = (at, text) => (wasRun(verdicts[at]) ? text : "–");
  /** @type {Column[]} */
  const columns = [
    {
      title: "Case",
      width: widthFor(names),
      key: (at) => names[at],
      cell: (at) => textCell(names[at]),
    },
    verdictColumn((at) => outcomeOn(submission, at), verdicts.includes("UNCHECKED") ? 104 : 84),
    numberColumn(
      "CPU",
      126,
      (at) => -cpu_us[at],
      (at) => [
        ifRun(at, showTime(cpu_us[at])),
        meter(timeShare(submission, at), timeShare(submission, at) > 0.75 ? "warn" : ""),
      ],
    ),
    numberColumn(
      "Wall",
      76,
      (at) => -wall_us[at],
      (at) => [ifRun(at, showTime(wall_us[at]))],
    ),
    numberColumn(
      "Memory",
      88,
      (at) => -memory_kib[at],
      (at) => [showMemory(memory_kib[at])],
    ),
    {
      title: "Note",
      width: 160,
      grows: true,
      key: (at) => noteOn(submission, at),
      cell: (at) => textCell(noteOn(submission, at), "quiet"),
    },
  ];
  return {
    noun: "case",
    size: names.length,
    headHeight: 34,
    columns,
    pins: 1,
    keys: names,
    find: finder(names, (at) => `${names[at]} ${noteOn(submission, at)}`),
    remarks: () => "",
    verdicts: (at) => [outcomeOn(submission, at)],
    timeShare: (at) => timeShare(submission, at),
    isProblem: (at, column) =>
      column === columns[0] && (isProblem(verdicts[at]) || regressed.has(at)),
    detail: (at) => caseDetail(submission, at),
  };
}

/** @returns {View} */
function classView() {
  const all = page.submissions;
  const noun = page.command === "grade" ? "student" : "solution";
  const names = all.map(({ id, name }) => name ?? id);
  const slowest = all.map(({ cpu_us }) => largest(cpu_us));
  const shares = all.map((it) =>
    it.verdicts.reduce((most, _, at) => Math.max(most, timeShare(it, at)), -1),
  );
  /** @param {number} item */
  function nameCell(item) {
    const cell = textCell(names[item]);
    if (all[item].name) cell.append(el("span", "clipped quiet", all[item].id));
    if (all[item].late) cell.append(el("span", "badge warn", "late"));
    return cell;
  }
  const labels = all.map(({ id, name, late }) => `${name ?? ""} ${id}${late ? "  late" : ""}`);
  const isChecked = all.some((it) => it.as_expected !== null);
  const ids = all.map(({ id }) => id);
  const findByName = finder(ids, (item) => labels[item], nameHas);
  const findByFacts = finder(ids, (item) =>
    all[item].facts.flatMap(([label, text]) => (SEARCHED.includes(label) ? text : [])).join(" "),
  );
  const headLines = page.cases.flatMap(({ name }) => headingLines(name));
  const headHeight = 44 + 6 * largest(headLines.map((line) => line.length));
  return {
    noun,
    size: all.length,
    headHeight: Math.min(innerHeight < 700 ? 96 : 180, headHeight),
    pins: isChecked ? 3 : 2,
    columns: [
      {
        title: noun === "student" ? "Student" : "Solution",
        width: widthFor(labels),
        key: (item) => names[item],
        cell: nameCell,
      },
      ...(isChecked ? [expectedColumn()] : []),
      numberColumn(
        "Score",
        100,
        (item) => all[item].score ?? -Infinity,
        (item) => [
          String(all[item].score ?? "none"),
          meter((all[item].score ?? 0) / (all[item].max_score ?? Infinity)),
        ],
      ),
      verdictColumn(
        (item) => standing(all[item]),
        all.some((it) => it.verdict === "UNCHECKED") ? 104 : 80,
      ),
      numberColumn(
        "Slowest",
        80,
        (item) => -slowest[item],
        (item) => [shares[item] < 0 ? "–" : showTime(slowest[item])],
      ),
      ...groupColumns(),
      ...page.cases.map(caseColumn),
    ],
    keys: ids,
    find(query) {
      const named = findByName(query);
      return named.length ? named : findByFacts(query);
    },
    remarks: (item) => all[item].remarks,
    verdicts(item, cases) {
      const own = all[item];
      if (cases) return Array.from(cases, (at) => verdictOn(own, at));
      const overall = [standing(own), ...own.groups.map(({ verdict }) => verdict)];
      if (own.as_expected === false) overall.push("MISS");
      return [...overall, ...own.verdicts];
    },
    timeShare: (item) => shares[item],
    isProblem(item, column) {
      if (column.case !== undefined) return isProblem(all[item].verdicts[column.case]);
      if (column.title === "Expected") return all[item].as_expected === false;
      return column.title === "Verdict" && shares[item] < 0 && all[item].verdict !== "AC";
    },
    detail: (item, column) =>
      column.case === undefined || all[item].verdicts[column.case] === null
        ? submissionDetail(all[item])
        : caseDetail(all[item], column.case),
  };
}

/** @returns {Column} */
function expectedColumn() {
  const met = (/** @type {number} */ item) => page.submissions[item].as_expected;
  return {
    title: "Expected",
    width: 84,
    key: (item) => Number(met(item)),
    cell: (item) =>
      el("div", {}, met(item) ? el("span", "badge good", "ok") : el("span", "badge bad", "MISS")),
  };
}

/**
 * A column of scores for each group, or for each problem of a set, if all rows have the same ones.
 * @returns {Column[]}
 */
function groupColumns() {
  const lists = page.submissions.map(({ groups }) => groups.map(({ name }) => name));
  const [names = [], ...others] = lists.filter((list) => list.length);
  if (names.length < 2 || others.some((list) => list.join() !== names.join())) return [];
  return names.map((title, place) => {
    /** @type {(item: number) => Group | undefined} */
    const group = (item) => page.submissions[item].groups[place];
    return {
      title,
      isGroup: true,
      width: Math.min(120, 34 + 7 * Math.max(3, title.length)),
      head: () => textCell(title, "number"),
      key: (item) => group(item)?.score ?? -Infinity,
      cell(item) {
        const { tone } = VERDICTS[group(item)?.verdict ?? "SKIPPED"];
        return el("div", `number group ${tone}`, String(group(item)?.score ?? "–"));
      },
    };
  });
}

/**
 * A long name takes two lines, broken at the `/` that is nearest to its middle.
 * @param {string} name
 */
function headingLines(name) {
  const breaks = [...name.matchAll(/\//g)].map(({ index }) => index + 1);
  const [at] = breaks.sort((a, b) => Math.abs(2 * a - name.length) - Math.abs(2 * b - name.length));
  return at && name.length > 14 ? [name.slice(0, at), name.slice(at)] : [name];
}

/**
 * @param {Case} _
 * @param {number} at
 * @returns {Column}
 */
function caseColumn({ name }, at) {
  return {
    title: name,
    width: 30,
    case: at,
    key: (item) => rank(page.submissions[item].verdicts[at]),
    head() {
      const ran = page.submissions.map(({ verdicts }) => verdicts[at]).filter(wasRun);
      const title = `${name}: ${passes(ran)} of ${ran.length} passed`;
      const rate = ran.length ? `${Math.floor((100 * passes(ran)) / ran.length)}` : "–";
      const lines = headingLines(name).map((line) => el("span", "clipped", line));
      return el(
        "div",
        { className: "case", title, ariaLabel: title },
        el("div", {}, ...lines),
        el("small", {}, rate),
      );
    },
    cell(item) {
      const verdict = page.submissions[item].verdicts[at];
      const { mark, tone, words } = VERDICTS[verdict ?? "SKIPPED"];
      return el("div", { className: `mark ${tone}`, ariaLabel: words }, verdict && mark);
    },
  };
}
