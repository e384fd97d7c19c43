// Finding rows and cases by what a person types.

const LETTERS = new Intl.Collator("en", { sensitivity: "base" });

/**
 * Without case or accents. Hangul falls into its letters, so that a syllable matches while an input
 * method is still composing it.
 * @param {string} text
 */
function fold(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ı", "i");
}

/** @param {string} text */
function wordsOf(text) {
  return fold(text)
    .split(/[\s,]+/)
    .filter(Boolean);
}

/**
 * Makes a search of a list. A query that is an item's whole key finds only that item. Any other
 * finds the items whose text has each of its words, in any order.
 * @param {string[]} keys
 * @param {(item: number) => string} textOf
 * @param {(text: string, word: string) => boolean} has
 * @returns {(query: string) => number[]}
 */
function finder(keys, textOf, has = (text, word) => text.includes(word)) {
  /** @type {string[] | undefined} */
  let texts;
  return (query) => {
    const exact = keys.flatMap((key, item) => (key === query.trim() ? item : []));
    if (exact.length) return exact;
    const words = wordsOf(query);
    texts ??= keys.map((_, item) => fold(textOf(item)));
    return texts.flatMap((text, item) => (words.every((word) => has(text, word)) ? item : []));
  };
}

/**
 * The collator also knows the letters that have no accent to take off, such as ø and ł.
 * @param {string} text
 * @param {string} word
 */
function nameHas(text, word) {
  const starts = (/** @type {string} */ name) => !LETTERS.compare(name.slice(0, word.length), word);
  return text.includes(word) || text.split(/[\s-]/).some(starts);
}

const findCasesByWords = finder(
  page.cases.map(({ name }) => name),
  (at) => page.cases[at].name,
);

/**
 * The whole name of a problem or a folder finds only the cases in it.
 * @param {string} query
 */
function findCases(query) {
  const folder = `${query.trim().replace(/\/$/, "")}/`;
  const within = page.cases.flatMap(({ name }, at) => (`${name}/`.startsWith(folder) ? at : []));
  return within.length ? within : findCasesByWords(query);
}
