// A submission's own code, and the places in it that a traceback or a compiler names.

/**
 * `start` and `end` are where a text names it.
 * @typedef {{file: CodeFile, line: number, start: number, end: number}} Place
 */

/** What stands between a file and its line: `a.c:3`, `"a.py", line 3`, `a.sh: line 3`, `a.pas(3`. */
const LINE_NUMBER = String.raw`(?::|\(|"?[,:]? (?:on )?line )(\d+)`;
/** A frame of Java's own library, whose `Stack.java` is not a student's. */
const LIBRARY_FRAME = /^\s*at [\w.]+\/\w/;
/** It has the whole path, so the teacher's `test.py` is not a student's `old/test.py`. */
const PYTHON_FRAME = /^\s*File "/;

/**
 * Each file by its name, and by each ending of its path that no other has, as Java names it.
 * @param {CodeFile[]} files
 */
function filesByName(files) {
  /** @type {Map<string, ?CodeFile>} */
  const known = new Map();
  for (const file of files) {
    const steps = file.name.split("/");
    for (let from = 1; from < steps.length; from++) {
      const ending = steps.slice(from).join("/");
      known.set(ending, known.has(ending) ? null : file);
    }
  }
  for (const file of files) known.set(file.name, file);
  return known;
}

/**
 * @param {string} text
 * @param {CodeFile[]} files
 * @returns {Place[]}
 */
function placesIn(text, files) {
  const known = filesByName(files);
  const names = [...known.keys()].filter((name) => text.includes(name));
  if (!names.length) return [];
  const anyName = names.map((name) => name.replace(/\W/g, "\\$&")).join("|");
  const pattern = new RegExp(String.raw`(?<![\w./-])(?:\./)?(${anyName})${LINE_NUMBER}`, "g");
  return [...text.matchAll(pattern)].flatMap(({ 0: whole, 1: name, 2: line, index: start }) => {
    const file = known.get(name);
    const around = lineAround(text, start);
    if (!file || LIBRARY_FRAME.test(around)) return [];
    if (PYTHON_FRAME.test(around) && name !== file.name) return [];
    return { file, line: Number(line), start, end: start + whole.length };
  });
}

/**
 * @param {string} text
 * @param {number} at
 */
function lineAround(text, at) {
  return text.slice(text.lastIndexOf("\n", at) + 1).split("\n", 1)[0];
}

/**
 * Python's last frame, a compiler's first error, or else the first.
 * @param {string} text
 * @param {Place[]} places
 */
function mostTelling(text, places) {
  return (
    places.findLast(({ start }) => PYTHON_FRAME.test(lineAround(text, start))) ??
    places.find(({ start }) => /\berror\b/.test(lineAround(text, start))) ??
    places[0]
  );
}

/** @type {WeakMap<Element, Place>} For each message, the button of its most telling place. */
const tellingPlaces = new WeakMap();

/** @param {Place} place */
function goTo(place) {
  showCode(place);
  byId("code").scrollIntoView({ block: "nearest" });
}

/**
 * A tool's message, in which each place in these files is a button that shows it.
 * @param {string} text
 * @param {CodeFile[]} files
 */
function linkedText(text, files) {
  const shown = scrollingText("");
  const places = placesIn(text, files);
  const telling = mostTelling(text, places);
  let done = 0;
  for (const place of places) {
    const link = button(text.slice(place.start, place.end), () => goTo(place), "place");
    if (place === telling) tellingPlaces.set(link, place);
    shown.append(text.slice(done, place.start), link);
    done = place.end;
  }
  shown.append(text.slice(done));
  return shown;
}

const fileMenu = /** @type {HTMLSelectElement} */ (byId("file"));
/** @type {CodeFile[]} Those of the menu. */
let listedFiles = [];

/**
 * Lists a submission's files, and opens the place that its details name. If they name none, the
 * reader stays where they were, as long as that is in the `part` at hand.
 * @param {Submission} [submission]
 * @param {number} [part]
 */
function listCode(submission, part) {
  const parts = submission?.parts ?? [];
  const before = listedFiles[fileMenu.selectedIndex];
  listedFiles = parts.flatMap(({ code }) => code);
  byId("code").hidden = !listedFiles.length;
  if (!listedFiles.length) return;
  const labels = parts.flatMap(({ problem, code }) =>
    code.map(({ name }) => (problem ? `${problem}: ${name}` : name)),
  );
  fileMenu.replaceChildren(...labels.map((label) => new Option(label)));
  fileMenu.oninput = () => showCode({ file: listedFiles[fileMenu.selectedIndex], line: 0 });

  const links = [...byId("detail").querySelectorAll(".place")];
  const [place] = links.flatMap((link) => tellingPlaces.get(link) ?? []);
  const wanted = part !== undefined && parts[part].code.length ? parts[part].code : listedFiles;
  if (place) {
    showCode(place);
  } else if (wanted.includes(before)) {
    fileMenu.selectedIndex = listedFiles.indexOf(before);
    const mark = byId("listing").querySelector("mark");
    mark?.replaceWith(...mark.childNodes);
  } else {
    // Going down a class, one reads the same file of each student.
    showCode({ file: wanted.find(({ name }) => name === before?.name) ?? wanted[0], line: 0 });
  }
}

/**
 * The numbers are one text and the code another, so a long file is drawn at once and copies clean.
 * @param {{file: CodeFile, line: number}} place Line 0 is none.
 */
function showCode({ file, line }) {
  const listing = byId("listing");
  fileMenu.selectedIndex = listedFiles.indexOf(file);
  if (file.text === null) {
    listing.replaceChildren(el("p", "nothing", "This file is left out to keep the page small."));
    return;
  }
  const lines = file.text.split(/(?<=\n)/);
  const numbers = el("pre", { className: "numbers", ariaHidden: "true" });
  numbers.append(lines.map((_, at) => at + 1).join("\n"));
  const mark = line > 0 && line <= lines.length && el("mark", "warn", lines[line - 1]);
  const code = mark
    ? el("pre", {}, lines.slice(0, line - 1).join(""), mark, lines.slice(line).join(""))
    : el("pre", {}, file.text);
  listing.replaceChildren(numbers, code);
  listing.scrollTo(0, mark ? mark.offsetTop - listing.clientHeight / 2 : 0);
}
