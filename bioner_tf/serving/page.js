const hues = new Map(
  [...byId("legend").children].map((key) => [key.textContent, key.style.getPropertyValue("--hue")]),
);
let tagged = null;

function shownEntities() {
  return tagged.entities.filter((entity) => entity.score >= byId("threshold").valueAsNumber);
}

function say(message, failed = false) {
  byId("status").textContent = message;
  byId("status").classList.toggle("failed", failed);
}

function mark(entity) {
  const caption = document.createElement("small");
  caption.textContent = `${entity.label}\u00a0${entity.score.toFixed(2)}`;
  const element = document.createElement("mark");
  element.style.setProperty("--hue", hues.get(entity.label));
  element.append(entity.text, caption);
  return element;
}

function render() {
  byId("threshold-value").value = byId("threshold").valueAsNumber.toFixed(2);
  byId("download").disabled = !tagged;
  byId("result").replaceChildren();
  if (!tagged) return;
  // Offsets count code points, and a string's own indices count UTF-16 units.
  const points = Array.from(tagged.text);
  const entities = shownEntities();
  const parts = document.createDocumentFragment();
  let position = 0;
  for (const entity of entities) {
    parts.append(points.slice(position, entity.start).join(""), mark(entity));
    position = entity.end;
  }
  parts.append(points.slice(position).join(""));
  byId("result").append(parts);
  say(`Entities shown: ${entities.length} of ${tagged.entities.length}`);
}

async function tag(event) {
  event.preventDefault();
  tagged = null;
  byId("tag").disabled = true;
  say("Tagging…");
  try {
    const response = await fetch("tag", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ texts: [byId("text").value.toWellFormed()] }),
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    [tagged] = answer;
  } catch (error) {
    say(`Could not tag the text: ${error.message}`, true);
  }
  byId("tag").disabled = false;
  render();
}

function download() {
  const line = `${JSON.stringify({ ...tagged, entities: shownEntities() })}\n`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([line], { type: "application/jsonl" }));
  link.download = "entities.jsonl";
  link.click();
  URL.revokeObjectURL(link.href);
}

byId("form").addEventListener("submit", tag);
byId("threshold").addEventListener("input", render);
byId("download").addEventListener("click", download);
render();
