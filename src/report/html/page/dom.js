// Making elements. A string always becomes a text node, never markup.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties A string is the class.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Child} label
 * @param {() => void} onclick
 */
function button(label, onclick, className = "") {
  return el("button", { type: "button", className, onclick }, label);
}

/**
 * It takes the focus, so that keys can scroll it.
 * @param {string} text
 */
function scrollingText(text) {
  return el("pre", { tabIndex: 0 }, text);
}

/** @param {Fact[]} facts */
function factList(facts) {
  const pairs = facts.map(([label, text]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, text)),
  );
  return el("dl", "facts", ...pairs);
}

/**
 * A bar that is filled to `share`. The number is always given beside it.
 * @param {number} share
 */
function meter(share, tone = "") {
  const bar = el("span", `meter ${tone}`);
  bar.style.setProperty("--share", String(Math.max(0, Math.min(1, share || 0))));
  return bar;
}

/** @param {Verdict} verdict */
function badge(verdict) {
  const { tone, words } = VERDICTS[verdict];
  return el("span", { className: `badge ${tone}`, title: words }, verdict);
}

/**
 * Makes the elements of a long list a batch at a time, on request, and all of them for printing.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item, place: number) => Node} make
 */
function longList(items, make, batch = 50) {
  const list = el("ul", "list");
  /** @param {number} size */
  function grow(size) {
    for (let at = list.children.length; at < Math.min(size, items.length); at++) {
      list.append(el("li", {}, make(items[at], at)));
    }
    more.textContent = `Show more (${count(items.length - list.children.length, "other")})`;
    more.hidden = list.children.length === items.length;
  }
  function showMore() {
    const start = list.children.length;
    grow(start + batch);
    /** @type {?HTMLElement} */ (list.children[start].querySelector("button, summary"))?.focus();
  }
  const more = button("", showMore, "more");
  grow(batch);
  addEventListener("beforeprint", () => grow(Infinity));
  return el("div", "scrolls", list, more);
}

/**
 * @param {string} label
 * @param {string} text
 * @param {HTMLElement} [shown] Without the clipboard, as over plain HTTP, this is left selected.
 */
function copyButton(label, text, shown) {
  const copy = button(
    label,
    async () => {
      if (shown) getSelection()?.selectAllChildren(shown);
      await navigator.clipboard?.writeText(text).then(
        () => (copy.textContent = "Copied"),
        () => {},
      );
    },
    "copy",
  );
  return copy;
}
