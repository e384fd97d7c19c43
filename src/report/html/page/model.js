// The results as `data.rs` writes them, and the words and numbers that describe them.

/**
 * @typedef {keyof typeof VERDICTS} Verdict
 * @typedef {[label: string, text: string]} Fact
 * @typedef {[row: number, column: number, second: number]} Point
 * @typedef {{side: number, apples: Point[], path: Point[], ending: string}} Replay
 * @typedef {{name: string, part: number, only: string, replay?: Replay}} Case
 * @typedef {{name: string, text: ?string}} CodeFile
 * @typedef {{problem: string, verdict: Verdict, needs_review: boolean, code: CodeFile[],
 *   limit_us: number, repeat: ?[before: string, after: string]}} Part
 * @typedef {{name: string, verdict: Verdict, score: number, max_score: ?number, passed: number,
 *   cases: number, blocked_by?: string, manual?: boolean}} Group
 * @typedef {{kind: "same" | "answer" | "output" | "note", answer_line: ?number,
 *   output_line: ?number, spans: {text: string, changed: boolean}[]}} DiffRow
 * @typedef {{kind: "text", title: string, text: string, note: string, role: string}
 *   | {kind: "fact", title: string, text: string}
 *   | {kind: "diff", title: string, rows: DiffRow[]}
 *   | {kind: "hint", label: string, text: string}} Exhibit
 * @typedef {{severity: "error" | "warning", code: string, place: string, message: string,
 *   blocks: number[]}} Finding
 * @typedef {{cells: string[], quote: ?string, notes: Fact[], students: ?number[],
 *   case: ?number}} Lead
 * @typedef {{title: string, entries: Lead[], advice: string[]}} Section
 * @typedef {{title: string, columns: string[], rows: string[][]}} TextTable
 * @typedef {{scored: number, full_marks: number, median: number, mean: number,
 *   bins: {from: number, to: number, students: number}[]}} Distribution
 */

/**
 * The lists have one place for each of the page's cases.
 * @typedef {object} Submission
 * @property {string} id
 * @property {?string} name
 * @property {boolean} late
 * @property {boolean} under_test It is a command under test, which has no score to show.
 * @property {Verdict} verdict
 * @property {?number} score
 * @property {?number} max_score
 * @property {?boolean} as_expected Whether a setter's solution got the verdict that it should.
 * @property {boolean} needs_review
 * @property {string} remarks
 * @property {{title: string, text: string, part: number}[]} messages
 * @property {?string} counterexample
 * @property {Record<number, string | undefined>} names Of failed cases, where columns are numbered.
 * @property {Fact[]} facts
 * @property {Group[]} groups
 * @property {Part[]} parts
 * @property {?number[]} regressed
 * @property {(?Verdict)[]} verdicts
 * @property {Record<number, Verdict | undefined>} [outcomes] What a test runner would call them.
 * @property {number[]} cpu_us
 * @property {number[]} wall_us
 * @property {number[]} memory_kib
 * @property {Record<number, number[] | undefined>} blocks
 */

/**
 * @type {{command: "run" | "grade" | "check" | "stress", complete: boolean, title: string,
 *   facts: Fact[], cases: Case[], submissions: Submission[], findings: Finding[], blocks: Exhibit[],
 *   distribution: ?Distribution, leads: Section[], tables: TextTable[], headlines: Fact[]}}
 */
const page = JSON.parse(byId("data").textContent ?? "");

/** One program is shown as a list of its cases, and anything else as a grid. */
const isSingle = page.submissions.length === 1 && page.command !== "check";

/** In the order in which they sort. `mark` fits a cell of the grid. */
const VERDICTS = {
  REVIEW: { mark: "!", tone: "odd", words: "needs review" },
  MISS: { mark: "MISS", tone: "bad", words: "not as expected" },
  ERROR: { mark: "!", tone: "odd", words: "the set-up is at fault" },
  FAIL: { mark: "✗", tone: "bad", words: "failed" },
  XFAIL: { mark: "✗", tone: "warn", words: "known failure" },
  JE: { mark: "JE", tone: "odd", words: "judge error" },
  UNCHECKED: { mark: "?", tone: "odd", words: "no answer to compare with" },
  CE: { mark: "CE", tone: "bad", words: "compile error" },
  MISSING: { mark: "∅", tone: "bad", words: "not handed in" },
  WA: { mark: "WA", tone: "bad", words: "wrong answer" },
  RE: { mark: "RE", tone: "bad", words: "runtime error" },
  TLE: { mark: "TLE", tone: "warn", words: "time limit exceeded" },
  MLE: { mark: "MLE", tone: "warn", words: "memory limit exceeded" },
  OLE: { mark: "OLE", tone: "warn", words: "output limit exceeded" },
  PARTIAL: { mark: "½", tone: "warn", words: "partly right" },
  SKIPPED: { mark: "–", tone: "none", words: "not run" },
  SKIP: { mark: "–", tone: "none", words: "skipped" },
  PASS: { mark: "✓", tone: "good", words: "passed" },
  AC: { mark: "✓", tone: "good", words: "accepted" },
};
const VERDICT_ORDER = /** @type {Verdict[]} */ (Object.keys(VERDICTS));

/**
 * Its verdict, unless a person has yet to decide.
 * @param {Submission | Part} submission
 */
function standing({ verdict, needs_review }) {
  return needs_review ? "REVIEW" : verdict;
}

/**
 * Its verdict on a case or, if it had no program to run there, on that case's problem.
 * @param {Submission} submission
 * @param {number} at
 */
function verdictOn({ verdicts, parts }, at) {
  const own = standing(parts[page.cases[at].part]);
  return verdicts[at] ?? (["REVIEW", "JE", "CE", "MISSING"].includes(own) ? own : null);
}

/**
 * What its result on a case is called.
 * @param {Submission} submission
 * @param {number} at
 */
function outcomeOn({ outcomes, verdicts }, at) {
  return outcomes?.[at] ?? verdicts[at] ?? "SKIPPED";
}

/** @param {?Verdict} verdict */
function rank(verdict) {
  return VERDICT_ORDER.indexOf(verdict ?? "SKIPPED");
}

/** @param {?Verdict} verdict */
function wasRun(verdict) {
  return verdict !== null && verdict !== "SKIPPED";
}

/** @param {?Verdict} verdict */
function isProblem(verdict) {
  return verdict !== null && !["good", "none"].includes(VERDICTS[verdict].tone);
}

/** @param {(?Verdict)[]} verdicts */
function passes(verdicts) {
  return verdicts.filter((verdict) => verdict === "AC").length;
}

/** @param {number[]} numbers */
function largest(numbers) {
  return numbers.reduce((a, b) => Math.max(a, b), 0);
}

/**
 * How much of the time limit a case used. One that ran out of wall time is over it too.
 * @param {Submission} submission
 * @param {number} at
 */
function timeShare(submission, at) {
  const verdict = submission.verdicts[at];
  if (verdict === "TLE") return Infinity;
  const { limit_us } = submission.parts[page.cases[at].part];
  return wasRun(verdict) ? Math.min(1, submission.cpu_us[at] / limit_us) : -1;
}

/**
 * @param {Submission} submission
 * @param {number} at
 */
function blocksOf(submission, at) {
  return (submission.blocks[at] ?? []).map((place) => page.blocks[place]);
}

/**
 * @param {Submission} submission
 * @param {number} at
 */
function noteOn(submission, at) {
  const said = (/** @type {Exhibit} */ it) =>
    it.kind === "hint" && ["reason", "remark"].includes(it.label) ? it.text : [];
  return blocksOf(submission, at).flatMap(said).join("; ");
}

const NUMBERS = new Intl.NumberFormat("en");

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${NUMBERS.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} micros */
function showTime(micros) {
  const ms = micros / 1e3;
  if (ms >= 999.5) return `${(ms / 1e3).toFixed(2)} s`;
  return `${ms.toFixed(ms < 0.0995 ? 3 : ms < 9.995 ? 2 : ms < 99.95 ? 1 : 0)} ms`;
}

/** @param {number} kib */
function showMemory(kib) {
  if (kib === 0) return "–";
  return kib < 1024 ? `${kib} KiB` : `${(kib / 1024).toFixed(1)} MiB`;
}

/** @param {{score: ?number, max_score: ?number}} scored */
function showScore({ score, max_score }) {
  if (score === null) return "no score";
  return max_score === null ? `${score}` : `${score} / ${max_score}`;
}
