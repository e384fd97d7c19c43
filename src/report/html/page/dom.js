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
 * Makes the elements of a long list a batch at a time, on request.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => Node} make
 */
function longList(items, make, batch = 50) {
  const list = el("ul", "list");
  const more = button("", () => grow(true), "more");
  /** @param {boolean} asked */
  function grow(asked) {
    const start = list.children.length;
    list.append(...items.slice(start, start + batch).map((item) => el("li", {}, make(item))));
    more.textContent = `Show more (${count(items.length - list.children.length, "other")})`;
    more.hidden = list.children.length === items.length;
    if (asked)
      /** @type {HTMLElement} */ (list.children[start].querySelector("button, summary"))?.focus();
  }
  grow(false);
  return el("div", "scrolls", list, more);
}
