// All that is known of one case, submission or finding.

/**
 * @param {Exhibit} block
 * @param {CodeFile[]} files Those that it may name.
 */
function showBlock(block, files) {
  switch (block.kind) {
    case "diff":
      return titled(block.title || "difference", showDiff(block.rows));
    case "hint":
      return el("p", block.label === "reason" ? "reason" : "hint", block.text);
    case "fact":
      return titled(block.title, scrollingText(block.text));
    case "text":
      return titled(
        block.title,
        block.text && linkedText(block.text, block.role === "said" ? files : []),
        block.note && el("p", "quiet", block.note),
      );
  }
}

/**
 * @param {string} title
 * @param {...Child} content
 */
function titled(title, ...content) {
  return el("section", {}, el("h3", {}, title), ...content);
}

/** @param {DiffRow[]} rows */
function showDiff(rows) {
  const lines = rows.map(({ kind, answer_line, output_line, spans }) => {
    const parts = spans.map(({ text, changed }) => (changed ? el("mark", {}, text) : text));
    return el(
      "tr",
      kind,
      el("td", "quiet", String(output_line ?? answer_line ?? "")),
      el("td", "side", kind === "answer" ? "− answer" : kind === "output" && "+ output"),
      el("td", "line", ...parts),
    );
  });
  return el("table", "diff", el("tbody", {}, ...lines));
}

/**
 * @param {Submission} submission
 * @param {number} at
 * @returns {Child[]}
 */
function caseDetail(submission, at) {
  const { name, part, only, replay } = page.cases[at];
  const { limit_us, repeat, code } = submission.parts[part];
  const verdict = submission.verdicts[at] ?? "SKIPPED";
  const outcome = outcomeOn(submission, at);
  const blocks = blocksOf(submission, at);
  const cpu = submission.cpu_us[at];
  /** @type {Fact[]} */
  const usage = [
    ["CPU", `${showTime(cpu)}, ${Math.round((100 * cpu) / limit_us)}% of the limit`],
    ["Wall", showTime(submission.wall_us[at])],
    ["Memory", showMemory(submission.memory_kib[at])],
  ];
  const whose = isSingle ? "" : `${submission.name ?? submission.id}: `;
  const firstText = blocks.findIndex(({ kind }) => kind === "text" || kind === "fact");
  const split = verdict === "WA" && firstText >= 0 ? firstText : blocks.length;
  return [
    el("h2", {}, badge(outcome), submission.names[at] ?? name),
    el("p", "quiet", whose + VERDICTS[outcome].words),
    wasRun(verdict) && factList(usage),
    ...blocks.slice(0, split).map((block) => showBlock(block, code)),
    replay &&
      isProblem(verdict) &&
      titled("Replay of the right game", showReplay(replay, claimedSecond(blocks))),
    ...blocks.slice(split).map((block) => showBlock(block, code)),
    submission.counterexample && copyButton("Copy the whole input", submission.counterexample),
    page.command === "stress" && el("p", "quiet", "--save DIR writes the input to a file"),
    repeat && showCommand([repeat[0], only, repeat[1]].join(" ").trim()),
  ];
}

/**
 * The number that the program printed, if its output starts with one.
 * @param {Exhibit[]} blocks
 */
function claimedSecond(blocks) {
  const rows = blocks.flatMap((block) => (block.kind === "diff" ? block.rows : []));
  const text = rows
    .find(({ output_line }) => output_line === 1)
    ?.spans.map((it) => it.text)
    .join("");
  return /^\d+$/.test(text ?? "") ? Number(text) : null;
}

/** @param {string} command */
function showCommand(command) {
  const text = el("pre", "command", command);
  return titled("Repeat this case", el("div", "beside", text, copyButton("Copy", command, text)));
}

/**
 * @param {Submission} submission
 * @returns {Child[]}
 */
function submissionDetail(submission) {
  const { id, name, verdicts, groups, facts, late, messages, parts } = submission;
  const given = parts.length > 1 ? verdicts.length : verdicts.filter(Boolean).length;
  const missed = submission.as_expected === false;
  const summary = [name && id, late && "late", !submission.under_test && showScore(submission)];
  if (given) summary.push(`${passes(verdicts)} of ${count(given, "case")} passed`);
  return [
    el("h2", {}, missed && badge("MISS"), badge(standing(submission)), name ?? id),
    el("p", "quiet", summary.filter(Boolean).join(" · ")),
    ...messages.map(({ title, text, part }) => titled(title, linkedText(text, parts[part].code))),
    groups.length > 0 && titled(parts.length > 1 ? "Problems" : "Groups", showGroups(groups)),
    ...firstFailure(submission),
    facts.length > 0 && titled("Record", factList(facts)),
  ];
}

/**
 * The case that gave the submission its verdict, or else the first that it failed.
 * @param {Submission} submission
 * @returns {Child[]}
 */
function firstFailure(submission) {
  const { verdict, verdicts } = submission;
  const own = isProblem(verdict) ? verdicts.indexOf(verdict) : -1;
  const at = own < 0 ? verdicts.findIndex(isProblem) : own;
  if (at < 0) return [];
  const title = el(
    "h3",
    {},
    badge(verdicts[at] ?? verdict),
    ` on ${submission.names[at] ?? page.cases[at].name}`,
  );
  const { code } = submission.parts[page.cases[at].part];
  return [title, ...blocksOf(submission, at).map((block) => showBlock(block, code))];
}

/** @param {Group[]} groups */
function showGroups(groups) {
  const rows = groups.map((group) =>
    el(
      "tr",
      {},
      el("td", {}, !group.manual && badge(group.verdict)),
      el(
        "th",
        { scope: "row" },
        group.name,
        group.blocked_by && el("span", "quiet", ` requires ${group.blocked_by}`),
      ),
      el("td", "quiet", group.manual ? "by hand" : `${group.passed} of ${group.cases}`),
      el("td", {}, showScore(group)),
    ),
  );
  return el("table", "plain groups", el("tbody", {}, ...rows));
}

/** @param {Finding} finding */
function showFinding({ severity, code, place, message, blocks }) {
  const line = [
    el("span", `badge ${severity === "error" ? "bad" : "warn"}`, severity),
    el("code", {}, place),
    el("span", {}, message),
    el("span", "quiet", code),
  ];
  if (!blocks.length) return el("div", "finding", ...line);
  const evidence = el(
    "div",
    "evidence",
    ...blocks.map((place) => showBlock(page.blocks[place], [])),
  );
  return el("details", {}, el("summary", "finding", ...line), evidence);
}
