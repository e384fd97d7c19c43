// A sortable table of any size, of which only the cells in view exist.
//
// Focus stays on the table itself, and a cursor moves inside it. The first columns are pinned.

/**
 * An item is the number by which a view knows one of its rows.
 * @typedef {object} Column
 * @property {string} title
 * @property {number} width
 * @property {(item: number) => HTMLElement} cell
 * @property {(item: number) => number | string} key What it sorts by.
 * @property {() => HTMLElement} [head] In place of the plain title.
 * @property {boolean} [grows] It takes the width that the others leave.
 * @property {boolean} [isGroup] It shows the score of a group.
 * @property {number} [case] The case that it shows.
 */

const ROW_HEIGHT = 30;
const HEADER = -1;
/** A narrower table pins only its first column. */
const WIDE = 600;
const collator = new Intl.Collator("en", { numeric: true });

class Grid {
  /** @type {Column[]} */ columns = [];
  /** @type {number[]} The items that pass the filters, in their own order. */ given = [];
  /** @type {number[]} The same, as shown. */ items = [];
  /** @type {?{by: Column, direction: number}} */ order = null;
  /** @type {number[]} Where each column starts, and the last ends. */ edges = [0];
  /** @type {number | undefined} The item whose details are shown. */ item;
  pinned = 1;
  row = 0;
  column = 0;
  drawn = "";

  /**
   * @param {HTMLElement} root
   * @param {{headHeight: number, pins: number}} shape
   * @param {(item: number, column: Column, opened: boolean) => void} onSelect
   */
  constructor(root, { headHeight, pins }, onSelect) {
    this.pins = pins;
    this.root = root;
    this.headHeight = headHeight;
    this.onSelect = onSelect;
    this.sheet = root.appendChild(el("div", { className: "sheet", role: "rowgroup" }));
    root.style.setProperty("--head", `${headHeight}px`);
    root.style.setProperty("--row", `${ROW_HEIGHT}px`);
    root.addEventListener("scroll", () => this.draw());
    root.addEventListener("keydown", (event) => this.press(event));
    new ResizeObserver(() => this.layOut()).observe(root);
  }

  /**
   * Keeps the cursor on its item and its column, if they are still there.
   * @param {number[]} items
   * @param {Column[]} columns
   */
  show(items, columns) {
    const column = columns.indexOf(this.columns[this.column]);
    this.given = items;
    this.columns = columns;
    this.items = this.sorted(items);
    this.root.ariaRowCount = String(items.length + 1);
    this.root.ariaColCount = String(columns.length);
    this.layOut();
    const row = this.items.indexOf(this.item ?? -1);
    this.item = undefined;
    this.moveTo(Math.max(0, row), column);
  }

  /** @param {number[]} items */
  sorted(items) {
    if (!this.order) return items;
    const { by, direction } = this.order;
    const keyed = items.map((item) => ({ item, key: by.key(item) }));
    keyed.sort(({ key: a }, { key: b }) => {
      const text = typeof a === "string" || typeof b === "string";
      return direction * (text ? collator.compare(`${a}`, `${b}`) : Number(a > b) - Number(a < b));
    });
    return keyed.map(({ item }) => item);
  }

  /** Sorts by the cursor's column, or opens its cell. */
  activate() {
    const by = this.columns[this.column];
    if (this.row !== HEADER) return this.onSelect(this.items[this.row], by, true);
    this.order = { by, direction: this.order?.by === by ? -this.order.direction : 1 };
    this.items = this.sorted(this.given);
    this.root.scrollTop = 0;
    this.layOut();
  }

  layOut() {
    const spare = this.root.clientWidth - this.columns.reduce((sum, it) => sum + it.width, 0);
    this.pinned = this.root.clientWidth < WIDE ? 1 : this.pins;
    this.edges = [0];
    for (const [at, { width, grows }] of this.columns.entries()) {
      const most = at === 0 ? this.root.clientWidth / 2 : Infinity;
      this.edges.push(this.edges[at] + Math.min(most, width + (grows && spare > 0 ? spare : 0)));
    }
    this.sheet.style.width = `${this.edges.at(-1)}px`;
    this.sheet.style.height = `${this.headHeight + Math.max(2, this.items.length) * ROW_HEIGHT}px`;
    this.drawn = "";
    this.draw();
  }

  /**
   * @param {number} row
   * @param {number} column
   */
  moveTo(row, column) {
    this.row = Math.max(HEADER, Math.min(row, this.items.length - 1));
    this.column = Math.max(0, Math.min(column, this.columns.length - 1));
    const { root, edges } = this;
    if (this.row !== HEADER) {
      const top = this.row * ROW_HEIGHT;
      const least = top + ROW_HEIGHT + this.headHeight - root.clientHeight;
      root.scrollTop = Math.min(top, Math.max(root.scrollTop, least));
      this.item = this.items[this.row];
      this.onSelect(this.item, this.columns[this.column], false);
    }
    const least = edges[this.column + 1] - root.clientWidth;
    const most = edges[this.column] - edges[this.pinned];
    root.scrollLeft = Math.min(most, Math.max(root.scrollLeft, least));
    this.draw();
  }

  /** Takes the focus, and scrolls the window to the cursor. */
  focus() {
    this.root.focus({ preventScroll: true });
    this.sheet.querySelector("[aria-selected]")?.scrollIntoView({ block: "nearest" });
  }

  /**
   * Moves to the nearest wanted cell in reading order, forwards or backwards, round the end.
   * @param {number} step
   * @param {(item: number, column: Column) => boolean} wanted
   */
  seek(step, wanted) {
    const width = this.columns.length;
    const size = this.items.length * width;
    let at = this.row === HEADER ? -1 : this.row * width + this.column;
    for (let tried = 0; tried < size; tried++) {
      at = (at + step + size) % size;
      const [row, column] = [Math.floor(at / width), at % width];
      if (wanted(this.items[row], this.columns[column])) return this.moveTo(row, column);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { row, column } = this;
    const screen = Math.floor((this.root.clientHeight - this.headHeight) / ROW_HEIGHT);
    const far = event.ctrlKey || event.metaKey;
    /** @type {Record<string, [number, number] | undefined>} */
    const targets = {
      ArrowUp: [far ? HEADER : row - 1, column],
      ArrowDown: [far ? Infinity : row + 1, column],
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      PageUp: [row - screen, column],
      PageDown: [row + screen, column],
      Home: [far ? 0 : row, 0],
      End: [far ? Infinity : row, Infinity],
    };
    const target = targets[event.key];
    if (event.altKey) return;
    if (target) this.moveTo(...target);
    else if (event.key === "Enter" || event.key === " ") this.activate();
    else return;
    if (target) this.focus();
    event.preventDefault();
  }

  draw() {
    const { scrollTop, scrollLeft, clientHeight, clientWidth } = this.root;
    const top = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - 2);
    const bottom = Math.min(this.items.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    const left = Math.max(this.pinned, this.edges.findIndex((edge) => edge > scrollLeft) - 1);
    const beyond = this.edges.findIndex((edge) => edge > scrollLeft + clientWidth);
    const right = beyond < 0 ? this.columns.length : beyond;
    if (this.drawn !== (this.drawn = [top, bottom, left, right].join()) && this.columns.length) {
      const rows = [this.drawRow(HEADER, left, right)];
      for (let row = top; row < bottom; row++) rows.push(this.drawRow(row, left, right));
      if (!this.items.length) rows.push(el("p", "nothing", "Nothing matches the filters."));
      this.sheet.replaceChildren(...rows);
    }
    const id = `cell:${this.row}:${this.column}`;
    this.sheet.querySelector('[aria-selected="true"]')?.removeAttribute("aria-selected");
    document.getElementById(id)?.setAttribute("aria-selected", "true");
    this.root.setAttribute("aria-activedescendant", id);
  }

  /**
   * @param {number} row
   * @param {number} left
   * @param {number} right
   */
  drawRow(row, left, right) {
    const line = el("div", { className: "row", role: "row", ariaRowIndex: String(row + 2) });
    if (row === HEADER) line.classList.add("head");
    else line.style.top = `${this.headHeight + row * ROW_HEIGHT}px`;
    for (let column = 0; column < this.pinned; column++) {
      const cell = line.appendChild(this.drawCell(row, column));
      cell.classList.add("pinned");
      cell.style.left = `${this.edges[column]}px`;
    }
    for (let column = left; column < right; column++) {
      const cell = line.appendChild(this.drawCell(row, column));
      // This stands for the columns that are not drawn. On a pinned cell, it would drag that along.
      if (column === left)
        cell.style.marginLeft = `${this.edges[left] - this.edges[this.pinned]}px`;
    }
    return line;
  }

  /**
   * @param {number} row
   * @param {number} at
   */
  drawCell(row, at) {
    const column = this.columns[at];
    const cell =
      row === HEADER
        ? (column.head?.() ?? el("div", {}, column.title))
        : column.cell(this.items[row]);
    cell.role = row === HEADER ? "columnheader" : at === 0 ? "rowheader" : "gridcell";
    cell.id = `cell:${row}:${at}`;
    cell.ariaColIndex = String(at + 1);
    cell.style.width = `${this.edges[at + 1] - this.edges[at]}px`;
    if (row === HEADER && this.order?.by === column) {
      cell.ariaSort = this.order.direction > 0 ? "ascending" : "descending";
    }
    cell.onclick = () => {
      this.moveTo(row, at);
      if (row === HEADER) this.activate();
    };
    return cell;
  }
}
