
// The report. It follows data/page/legend.js, data/page/widgets.js and network.js, and reads what
// content.py wrote. Scores there are in hundredths, and null for a person's annotation.

const content = embedded("content");
const hues = new Map(content.hues);
const concepts = content.concepts.map(([id, name, type, spellings], number) => {
  const words = folded(`${name} ${id} ${spellings ?? ""}`);
  return { id, name, type, spellings, number, words, hue: hues.get(type) ?? 0 };
});
const rowsOf = Object.fromEntries(
  Object.entries(content.tables).map(([kind, rows]) => [kind, rows.map(unpacked)]),
);
let kind; // Of the table that is shown.
let focused = null; // The one concept whose rows are shown, if any.
const hiddenConcepts = new Set();
let shownRows = [];

function unpacked([numbers, label, support, years, evidence]) {
  const ends = numbers.map((number) => concepts[number]);
  const between = ends.map(({ type }) => type).join(" – ");
  return { ends, label, support, years, evidence, between };
}

/** Search ignores case, accents and hyphens, so that "il6" finds "IL-6". */
function folded(text) {
  return text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Pd}]/gu, "");
}

const minimumScore = () => Math.round(100 * byId("threshold").valueAsNumber);
const counts = (hundredths, minimum) => hundredths === null || hundredths >= minimum;
const describe = ({ ends, label }) =>
  ends.map(({ name }) => name).join(" – ") + (label && ` (${spaced(label)})`);

/** Add up a row's support in the sentences that reach the minimum score. */
function recount(row, minimum) {
  let [scored, sum] = [0, 0];
  row.documents = row.sentences = row.mentions = 0;
  for (const [level, documents, sentences, mentions, scores] of row.support) {
    if (!counts(level, minimum)) continue;
    row.documents += documents;
    row.sentences += sentences;
    row.mentions += mentions;
    if (level !== null) [scored, sum] = [scored + sentences, sum + scores];
  }
  row.score = scored ? sum / scored / 100 : null;
}

/** The rows of a table that pass the filters, best supported first. */
function matching(rows) {
  const [passes, minimum] = [typeFilter(), minimumScore()];
  const words = folded(byId("search").value).split(/\s+/);
  const [between, label] = ["between", "label"].map((id) => (byId(id).hidden ? "" : byId(id).value));
  const found = rows.filter(
    (row) =>
      (!focused || row.ends.includes(focused)) &&
      !row.ends.some((concept) => hiddenConcepts.has(concept)) &&
      (!between || row.between === between) &&
      (!label || row.label === label) &&
      passes(...row.ends.map(({ type }) => type)) &&
      words.every((word) => row.ends.some((concept) => concept.words.includes(word))),
  );
  for (const row of found) recount(row, minimum);
  return found.filter((row) => row.documents).sort((a, b) => b.documents - a.documents);
}

function conceptColumn(name, side) {
  const cell = (row) => {
    const { name, type, hue } = row.ends[side];
    const attributes = { class: "plain concept", style: `--hue:${hue}`, title: type };
    // One button a row is enough for the keyboard.
    return element("button", { ...attributes, type: "button", tabindex: -side }, name);
  };
  return { name, value: (row) => row.ends[side].name, cell };
}

function columnsOf(kind) {
  const number = (name) => numberColumn(name, (row) => row[name]);
  const isScored = rowsOf[kind].some((row) => row.support[0][0] !== null);
  const score = isScored ? [numberColumn("score", (row) => row.score, scoreText)] : [];
  const [first, second] = [conceptColumn("concept", 0), conceptColumn("with", 1)];
  if (kind === "co-occurrences") {
    return [first, second, number("documents"), number("sentences"), ...score];
  }
  if (kind === "relations") {
    const label = { name: "relation", value: (row) => spaced(row.label) };
    return [first, second, label, number("documents"), ...score];
  }
  const own = (name, field, draw) => ({
    name,
    value: (row) => row.ends[0][field],
    cell: (row) => draw(row.ends[0][field]),
  });
  const type = own("type", "type", (type) => typeChip(type, hues));
  const identifier = own("identifier", "id", (id) => identifierLink(id, content.databases));
  const linked = concepts.some(({ id }) => id.includes(":")) ? [identifier] : [];
  return [first, type, ...linked, number("documents"), number("mentions"), ...score];
}

const tables = Object.fromEntries(
  Object.keys(rowsOf).map((kind) => [kind, new Table(columnsOf(kind), { pageSize: 25, open })]),
);

/** A bar for each year from the first of all documents to the last. */
function yearChart(years) {
  const documents = new Map(years);
  const [first, last] = [content.years[0][0], content.years.at(-1)[0]];
  const [peak, most] = years.reduce((best, each) => (each[1] > best[1] ? each : best));
  const bars = Array.from({ length: last - first + 1 }, (_, index) => {
    const own = documents.get(first + index) ?? 0;
    const title = `${first + index}: ${plural(own, "document")}`;
    return element("div", { title, style: `height:${own && Math.max(2, (100 * own) / most)}%` });
  });
  const spoken = years.map(([year, own]) => `${year}: ${own}`).join(", ");
  const axis = [first, `most in ${peak}: ${count(most)}`, last];
  return [
    element("div", { class: "bars", role: "img", "aria-label": `Documents in ${spoken}` }, bars),
    element("p", { class: "axis note" }, axis.map((text) => element("span", {}, text))),
  ];
}

/** A document's name, as a link to the publication if it has a PMID or a DOI. */
function citation(id, pmid, doi) {
  if (pmid) return link(`PMID ${pmid}`, `https://pubmed.ncbi.nlm.nih.gov/${pmid}/`);
  const path = doi?.toWellFormed().split("/").map(encodeURIComponent).join("/");
  return doi ? link(`DOI ${doi}`, `https://doi.org/${path}`) : id;
}

function quoteItem(row, [number, score]) {
  const [source, text, marks] = content.sentences[number];
  const [id, pmid, year, doi] = content.sources[source];
  const own = marks
    .filter(([, , concept]) => row.ends.includes(concepts[concept]))
    .map(([start, end, concept]) => ({ start, end, hue: concepts[concept].hue }));
  const name = citation(id, pmid, doi);
  const facts = [year, score !== null && `score ${scoreText(score / 100)}`].filter(Boolean);
  const sentence = text ? markedText(Array.from(text), own) : "No one sentence names both.";
  const origin = element("div", { class: "note" }, name, facts.map((fact) => ` · ${fact}`));
  return element("li", {}, sentence, origin);
}

function conceptLine(concept) {
  const { id, name, type, spellings } = concept;
  const action = (text, act) => {
    const click = () => {
      byId("evidence").close();
      act(concept);
    };
    return element("button", { type: "button", class: "plain", click }, text);
  };
  return element(
    "div",
    { class: "end" },
    element("b", {}, link(name, databaseUrl(id, content.databases)), " "),
    typeChip(type, hues),
    action(`Show its ${content.links}`, focusOn),
    action("Hide it", hide),
    spellings && element("div", { class: "note" }, `${id}, written as: ${spellings}`),
  );
}

/** Show a row's sentences. */
function open(row) {
  const quotes = row.evidence.filter(([, score]) => counts(score, minimumScore()));
  const support = `${plural(row.sentences, "sentence")} in ${plural(row.documents, "document")}.`;
  const rest = ` The report has room for the best ${count(quotes.length)}.`;
  byId("evidence-title").textContent = describe(row);
  byId("evidence-body").replaceChildren(
    ...[...new Set(row.ends)].map(conceptLine),
    ...(row.years.length > 1 ? yearChart(row.years) : []),
    element("p", {}, support, quotes.length < row.sentences ? rest : ""),
    element("ol", {}, quotes.map((quote) => quoteItem(row, quote))),
  );
  byId("evidence").showModal();
  byId("evidence").scrollTop = 0;
}

function focusOn(concept) {
  focused = concept;
  byId("search").value = byId("between").value = byId("label").value = "";
  byId("focus").hidden = !concept;
  byId("focus").textContent = concept?.name ?? "";
  if (concept && kind === "concepts") byId("tabs").querySelector(`[value=${content.links}]`)?.click();
  render();
  byId(concept ? "focus" : "search").focus({ preventScroll: true });
}

/** Leave out a concept's rows, as for a "Neoplasms" that all of a cancer search relates to. */
function hide(concept) {
  const click = () => {
    hiddenConcepts.delete(concept);
    undo.remove();
    render();
    byId("search").focus({ preventScroll: true });
  };
  const undo = element("button", { type: "button", class: "filter", click }, `Without ${concept.name}`);
  hiddenConcepts.add(concept);
  byId("focus").after(undo);
  if (concept === focused) focusOn(null);
  else render();
  undo.focus({ preventScroll: true });
}

function renderNetwork() {
  const linking = kind === "concepts" ? content.links : kind;
  const rows = linking === kind ? shownRows : matching(rowsOf[linking]);
  const drawn = drawNetwork(byId("network"), rows, { choose: focusOn, open, describe });
  const share = `The best supported ${count(drawn.length)} of ${count(rows.length)}`;
  byId("network-title").textContent = `Network of ${linking}${focused ? `: ${focused.name}` : ""}`;
  byId("network-key").replaceChildren(drawn.length ? share : "Nothing matches.", ...networkKey(drawn));
}

function render() {
  const [held, size] = [rowsOf[kind].length, content.sizes[kind]];
  shownRows = matching(rowsOf[kind]);
  tables[kind].show(shownRows);
  const limit = held < size ? `. Only the top ${count(held)} of ${count(size)} are in this report.` : "";
  byId("status").textContent = plural(shownRows.length, "row") + limit;
  renderNetwork();
}

/** Offer the values that the table's rows have, the commonest first. */
function offer(select, anything, field) {
  const groups = [...Map.groupBy(kind === "concepts" ? [] : rowsOf[kind], (row) => row[field])];
  const values = groups.sort((a, b) => b[1].length - a[1].length).map(([value]) => value);
  const chosen = values.includes(select.value) ? select.value : "";
  select.replaceChildren(new Option(anything, ""), ...values.map((v) => new Option(spaced(v), v)));
  select.value = chosen;
  select.hidden = values.length < 2;
}

function showTable(chosen) {
  kind = chosen;
  offer(byId("between"), "Any types", "between");
  offer(byId("label"), "Any relation", "label");
  byId("table").replaceChildren(tables[kind].element);
  render();
}

/** The rows that pass the filters, under the names that the command's CSV has. */
function saveCsv() {
  const fields = ["name", "type", "id"];
  const isPair = kind !== "concepts";
  const names = isPair ? [...fields, ...fields.map((name) => `other_${name}`), "relation"] : fields;
  const amount = isPair ? "sentences" : "mentions";
  const rows = tables[kind].rows.map((row) => [
    ...row.ends.flatMap((concept) => fields.map((field) => concept[field])),
    ...(isPair ? [row.label] : []),
    ...[row.documents, row[amount], scoreText(row.score)],
  ]);
  downloadCsv(`${kind}.csv`, [[...names, "documents", amount, "score"], ...rows]);
}

for (const [name, rows] of Object.entries(rowsOf)) {
  const attributes = { type: "button", role: "tab", class: "plain", value: name };
  const title = name[0].toUpperCase() + name.slice(1);
  if (rows.length) byId("tabs").append(element("button", attributes, title));
}
byId("scored").hidden = !Object.values(tables).some(({ columns }) => columns.at(-1).name === "score");
byId("network-card").hidden = !rowsOf[content.links].length;
byId("years-card").hidden = !content.years.length;
if (content.years.length) byId("years").append(...yearChart(content.years));
for (const id of ["search", "between", "label"]) byId(id).addEventListener("input", render);
byId("legend").addEventListener("change", render);
byId("focus").addEventListener("click", () => focusOn(null));
byId("csv").addEventListener("click", saveCsv);
watchTabs(byId("tabs"), showTable);
watchSlider(byId("threshold"), render);
let drawnWidth = byId("network").clientWidth;
new ResizeObserver(() => {
  if (drawnWidth === byId("network").clientWidth) return;
  drawnWidth = byId("network").clientWidth;
  requestAnimationFrame(renderNetwork);
}).observe(byId("network"));
