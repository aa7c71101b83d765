
// What pages that draw their own content share. Users' text only ever enters as text nodes.

const embedded = (name) => JSON.parse(byId(name).textContent);
const count = new Intl.NumberFormat("en").format;
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const spaced = (label) => label.replaceAll("_", " ");
const scoreText = (score) => score?.toFixed(2) ?? "";
/** Scores are compared as they are shown, so 0.398 is 0.40 and passes a minimum of 0.40. */
const reaches = (score, minimum) => score == null || Number(scoreText(score)) >= minimum;

/** A new element. Attributes that are null or undefined are left out. */
function element(name, attributes = {}, ...children) {
  return filled(document.createElement(name), attributes, children);
}

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(key, value);
    else if (value != null) node.setAttribute(key, value);
  }
  for (const child of children.flat()) node.append(child ?? "");
  return node;
}

function link(text, href) {
  return href ? element("a", { href, target: "_blank", rel: "noreferrer" }, text) : text;
}

/** As `database_url` in core/concepts.py, whose `DATABASES` the page is given. */
function databaseUrl(identifier, databases) {
  const [, prefix = "", local] = identifier.match(/^([^:]+):(.+)$/) ?? [];
  if (!Object.hasOwn(databases, prefix.toLowerCase())) return null;
  return databases[prefix.toLowerCase()] + encodeURIComponent(local.toWellFormed());
}

/** A concept's identifier as a link. A concept that is known only by its text has none. */
function identifierLink(key, databases) {
  if (!key.includes(":")) return "";
  return element("span", { class: "identifier" }, link(key, databaseUrl(key, databases)));
}

function typeChip(type, hues) {
  return type && element("span", { class: "type", style: `--hue:${hues.get(type)}` }, type);
}

/**
 * A text with marks, each {start, end, hue, caption, title, href}, in order of their start.
 * The text comes as an array of code points, since a string's own indices count UTF-16 units.
 */
function markedText(points, marks) {
  const text = element("div", { class: "bioner-text" });
  let done = 0;
  for (const { start, end, hue, caption, title, href } of marks) {
    if (end <= done) continue;
    const words = points.slice(Math.max(start, done), end).join("");
    const attributes = { style: `--hue:${hue}`, "data-caption": caption, title };
    text.append(points.slice(done, start).join(""), element("mark", attributes, link(words, href)));
    done = end;
  }
  text.append(points.slice(done).join(""));
  return text;
}

/** Call `changed` as a slider moves, and keep its <output> right, also after Back. */
function watchSlider(slider, changed) {
  const update = () => {
    document.querySelector(`output[for=${slider.id}]`).value = scoreText(slider.valueAsNumber);
    changed();
  };
  slider.addEventListener("input", update);
  // The browser puts a form's values back after the script has run, and sends no "input".
  addEventListener("pageshow", () => setTimeout(update));
}

/**
 * A sortable table that draws only its first rows, so that it is quick at any size.
 * A column is {name, value(row), cell(row)?, numeric?, wide?}; rows are sorted by `value`.
 */
class Table {
  #rows = [];
  #sorted = null;
  #descending = false;
  #shown = 0;
  #body = element("tbody");
  #more = element("p", { class: "controls note" });

  constructor(columns, { pageSize = 50, open = null } = {}) {
    Object.assign(this, { columns, pageSize, open });
    this.headings = columns.map((column) => {
      const button = element("button", { type: "button", class: "plain" }, column.name);
      const click = () => this.#sortBy(column);
      return element("th", { class: column.numeric && "number", scope: "col", click }, button);
    });
    const head = element("thead", {}, element("tr", {}, this.headings));
    this.element = element("div", {}, element("table", {}, head, this.#body), this.#more);
  }

  /** All the rows, drawn or not, in the order that the user chose. */
  get rows() {
    return this.#rows;
  }

  show(rows) {
    this.#rows = rows;
    if (this.#sorted) {
      const { value, numeric } = this.#sorted;
      const compare = numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
      const sign = this.#descending ? -1 : 1;
      this.#rows = rows.toSorted((a, b) => sign * compare(value(a) ?? "", value(b) ?? ""));
    }
    this.#shown = 0;
    this.#body.replaceChildren();
    this.#extend();
  }

  #sortBy(column) {
    this.#descending = column === this.#sorted ? !this.#descending : Boolean(column.numeric);
    this.#sorted = column;
    for (const heading of this.headings) heading.ariaSort = null;
    const heading = this.headings[this.columns.indexOf(column)];
    heading.ariaSort = this.#descending ? "descending" : "ascending";
    this.show(this.#rows);
  }

  /** Draw more rows, twice as many each time, and return them. */
  #extend() {
    const end = Math.max(this.pageSize, 2 * this.#shown);
    const added = this.#rows.slice(this.#shown, end).map((row) => this.#line(row));
    this.#body.append(...added);
    this.#shown += added.length;
    const total = this.#rows.length;
    const click = () => this.#extend()[0].querySelector("a, button")?.focus();
    const more = element("button", { type: "button", click }, "Show more");
    if (!total) this.#more.replaceChildren("Nothing matches.");
    else if (total === this.#shown) this.#more.replaceChildren();
    else this.#more.replaceChildren(`${count(this.#shown)} of ${plural(total, "row")}`, more);
    return added;
  }

  #line(row) {
    const cells = this.columns.map(({ name, value, cell = value, numeric, wide }) => {
      const kind = numeric ? "number" : wide && "wide";
      return element("td", { class: kind, "data-column": name }, cell(row) || []);
    });
    if (!this.open) return element("tr", {}, cells);
    const click = ({ target }) => target.closest("a") || this.open(row);
    return element("tr", { class: "opens", click }, cells);
  }
}

function numberColumn(name, value, text = count) {
  return { name, value, cell: (row) => text(value(row)), numeric: true };
}

/** Make the buttons of a role=tablist work by click and by arrow keys. */
function watchTabs(list, changed) {
  const choose = (chosen) => {
    for (const tab of list.children) {
      tab.ariaSelected = tab === chosen;
      tab.tabIndex = tab === chosen ? 0 : -1;
    }
    changed(chosen.value);
  };
  list.addEventListener("click", ({ target }) => {
    if (target.closest("button")) choose(target.closest("button"));
  });
  list.addEventListener("keydown", ({ key, target }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!step) return;
    const tabs = [...list.children];
    const next = tabs.at((tabs.indexOf(target) + step) % tabs.length);
    next.focus();
    choose(next);
  });
  choose(list.firstElementChild);
}

function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** CSV as the command writes it: Excel reads it as UTF-8, and runs no cell as a formula. */
function downloadCsv(name, rows) {
  const written = (cell) => {
    if (typeof cell !== "string") return cell ?? "";
    const text = cell.replace(/\p{Cc}/gu, " ").replace(/^\s*[=+\-@]/, "'$&");
    return /[",]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = rows.map((row) => `${row.map(written).join(",")}\n`);
  download(name, `\ufeff${lines.join("")}`, "text/csv");
}
