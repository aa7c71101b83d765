
// The served page. It follows data/page/legend.js and data/page/widgets.js.

const { models, databases, markup } = embedded("settings");
const PATIENCE_SECONDS = 120;
let hues = new Map();
let tagged = null; // The answer for the text and the model that the form now shows, if any.
let points = []; // Its text, as code points.
let request = null; // Aborts the request that is under way.

const scoreColumn = numberColumn("score", (row) => row.score, scoreText);
const typeColumn = {
  name: "type",
  value: (row) => row.label,
  cell: (row) => typeChip(row.label, hues),
};
const tables = {
  relations: new Table([
    { name: "concept", value: (row) => row.first.name },
    { name: "relation", value: (row) => spaced(row.label) },
    { name: "with", value: (row) => row.second.name },
    scoreColumn,
    { name: "evidence", value: (row) => row.evidence?.[0].toString(), cell: evidenceText },
  ]),
  concepts: new Table([
    { name: "concept", value: (row) => row.name },
    typeColumn,
    {
      name: "identifier",
      value: (row) => row.key,
      cell: (row) => identifierLink(row.key, databases),
    },
    numberColumn("mentions", (row) => row.mentions.length),
  ]),
  entities: new Table([
    { name: "text", value: (row) => row.text },
    typeColumn,
    numberColumn("start", (row) => row.start),
    numberColumn("end", (row) => row.end),
    scoreColumn,
  ]),
};

/** As `plain_text` in core/markup_syntax.py. */
function plainText(text) {
  if (!/[<&]/.test(text)) return text;
  return text.replace(new RegExp(markup.any, "g"), (found) => {
    if (found[0] === "<") return new RegExp(markup.block).test(found) ? " " : "";
    const point = markup.named[found] ?? Number(`0${found.slice(2, -1)}`);
    return point > 0x10ffff ? "\ufffd" : String.fromCodePoint(point).toWellFormed();
  });
}

/** As `concept_keys` in core/concepts.py: what a relation calls an entity. */
function conceptKeys({ ids, text }) {
  const words = plainText(text).trim() || text.trim();
  return ids ?? [words.toLowerCase().replace(/\s+/g, " ").replaceAll(":", "∶")];
}

function conceptsOf(entities) {
  const concepts = new Map();
  for (const entity of entities) {
    // As `concept_names` in core/concepts.py.
    const keys = conceptKeys(entity);
    const names = keys.length > 1 ? (entity.name?.split("; ") ?? []) : [entity.name];
    for (const [index, key] of keys.entries()) {
      const name = (names.length === keys.length && names[index]) || entity.text;
      if (!concepts.has(key)) concepts.set(key, { key, name, label: entity.label, mentions: [] });
      concepts.get(key).mentions.push(entity);
    }
  }
  return concepts;
}

/** The answer without what the filters hide. A relation needs both of its ends. */
function shownDocument() {
  const [passes, minimum] = [typeFilter(), byId("threshold").valueAsNumber];
  const entities = tagged.entities.filter((e) => passes(e.label) && reaches(e.score, minimum));
  const keys = new Set(entities.flatMap(conceptKeys));
  const relations = tagged.relations?.filter(
    ({ first, second, score }) => keys.has(first) && keys.has(second) && reaches(score, minimum),
  );
  return { ...tagged, entities, relations };
}

function markOf(entity) {
  const { start, end, label, score, name, ids = [] } = entity;
  return {
    start,
    end,
    hue: hues.get(label),
    caption: `${label}\u00a0${scoreText(score)}`,
    title: [name, ...ids].filter(Boolean).join(", ") || null,
    href: ids.map((id) => databaseUrl(id, databases)).find(Boolean),
  };
}

function evidenceText({ first, second, evidence }) {
  if (!evidence) return "";
  const [from, to] = evidence;
  const marks = [...first.mentions, ...second.mentions]
    .filter(({ start, end }) => from <= start && end <= to)
    .map(({ start, end, label }) => ({ start: start - from, end: end - from, hue: hues.get(label) }))
    .sort((a, b) => a.start - b.start);
  return markedText(points.slice(from, to), marks);
}

function say(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}

function drawLegend() {
  const keys = [...hues].map(([type, hue]) => {
    const attributes = { type: "button", value: type, style: `--hue:${hue}` };
    return element("button", { ...attributes, "aria-pressed": false }, type, " ", element("span"));
  });
  byId("legend").replaceChildren(...keys);
}

function render() {
  byId("jsonl").disabled = byId("csv").disabled = byId("found").hidden = !tagged;
  byId("relations-csv").hidden = byId("relations").hidden = !tagged?.relations?.length;
  const minimum = byId("threshold").valueAsNumber;
  for (const key of byId("legend").children) {
    const own = tagged?.entities.filter((e) => e.label === key.value && reaches(e.score, minimum));
    key.lastChild.textContent = own ? count(own.length) : "";
  }
  if (!tagged) return;
  const { entities, relations = [] } = shownDocument();
  const concepts = conceptsOf(entities);
  byId("result").replaceChildren(markedText(points, entities.map(markOf)));
  tables.relations.show(
    relations
      .map((r) => ({ ...r, first: concepts.get(r.first), second: concepts.get(r.second) }))
      .sort((a, b) => b.score - a.score),
  );
  tables.concepts.show([...concepts.values()].sort((a, b) => b.mentions.length - a.mentions.length));
  tables.entities.show(entities);
  say(`Entities shown: ${count(entities.length)} of ${count(tagged.entities.length)}`);
}

/** Drop the result, which is for another text or model, and any that is on its way. */
function forget() {
  if (tagged || request) say("Press Find entities for a new result.");
  request?.abort();
  tagged = request = null;
  byId("tag").disabled = false;
  render();
}

function chooseModel() {
  const { name, hues: own } = models[byId("model").selectedIndex];
  if (byId("legend").dataset.model === name) return;
  byId("legend").dataset.model = name;
  hues = new Map(own);
  drawLegend();
  forget();
}

/** The server's answer for a text. Each way to fail is an Error that says what to do. */
async function ask(text, signal) {
  const model = models.length > 1 ? byId("model").value : undefined;
  let response, body;
  try {
    response = await fetch("tag", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ texts: [text.toWellFormed()], model }),
      signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_SECONDS * 1000)]),
    });
    body = await response.text();
  } catch (error) {
    throw new Error(
      error.name === "TimeoutError"
        ? `the server gave no answer in ${PATIENCE_SECONDS} s. Try again, or try a shorter text.`
        : "the server cannot be reached. Check that bioner serve is running, and try again.",
    );
  }
  let answer = null;
  try {
    answer = JSON.parse(body);
  } catch {
    // A proxy's error page, for example.
  }
  if (response.ok && answer?.[0]?.entities) return answer[0];
  const unknown = `the server's answer (status ${response.status}) is not bioner's. Try again.`;
  throw new Error(answer?.error ?? unknown);
}

async function tag(event) {
  event.preventDefault();
  forget();
  const { signal } = (request = new AbortController());
  byId("tag").disabled = true;
  say("Tagging…");
  try {
    tagged = await ask(byId("text").value, signal);
    points = Array.from(tagged.text);
  } catch (error) {
    if (signal.aborted) return;
    say(`Could not tag the text: ${error.message}`, true);
  }
  request = null;
  byId("tag").disabled = false;
  render();
}

function saveJsonl() {
  download("entities.jsonl", `${JSON.stringify(shownDocument())}\n`, "application/jsonl");
}

function saveCsv() {
  const { id, entities } = shownDocument();
  const columns = ["start", "end", "label", "text", "score"];
  columns.push(...["ids", "name"].filter((name) => entities.some((entity) => entity[name])));
  const cell = (value) => (Array.isArray(value) ? value.join("; ") : value);
  const rows = entities.map((entity) => [id, ...columns.map((name) => cell(entity[name]))]);
  downloadCsv("entities.csv", [["id", ...columns], ...rows]);
}

/** Under the names that the CSV of `bioner summarize` has. */
function saveRelations() {
  const end = ({ name, label, key }) => [name, label, key];
  const columns = "name type id relation other_name other_type other_id score sentence".split(" ");
  const rows = tables.relations.rows.map(({ first, second, label, score, evidence }) => {
    const sentence = evidence && points.slice(...evidence).join("");
    return [...end(first), label, ...end(second), score, sentence];
  });
  downloadCsv("relations.csv", [columns, ...rows]);
}

for (const [name, table] of Object.entries(tables)) byId(name).append(table.element);
for (const { name, hues: own } of models) {
  byId("model").add(new Option(`${name}: ${own.map(([type]) => type).join(", ")}`, name));
}
byId("choice").hidden = models.length < 2;
byId("form").addEventListener("submit", tag);
byId("text").addEventListener("input", forget);
byId("model").addEventListener("change", chooseModel);
byId("legend").addEventListener("change", render);
byId("jsonl").addEventListener("click", saveJsonl);
byId("csv").addEventListener("click", saveCsv);
byId("relations-csv").addEventListener("click", saveRelations);
// Back may also put another model into the form.
addEventListener("pageshow", () => setTimeout(chooseModel));
watchSlider(byId("threshold"), render);
chooseModel();
