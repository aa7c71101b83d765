// The legend's buttons, which filter a page by entity type.

const byId = (id) => document.getElementById(id);

/** Whether the legend lets any of these entity types through. With none pressed, all pass. */
function typeFilter() {
  const pressed = document.querySelectorAll("#legend [aria-pressed=true]");
  const chosen = new Set([...pressed].map((button) => button.value));
  return (...types) => !chosen.size || types.some((type) => chosen.has(type));
}

// A page that draws its own content listens for the legend's "change".
byId("legend")?.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  button.ariaPressed = button.ariaPressed !== "true";
  const passes = typeFilter();
  for (const mark of document.querySelectorAll("mark[data-type]")) {
    mark.classList.toggle("off", !passes(mark.dataset.type));
  }
  for (const part of document.querySelectorAll("[data-types]")) {
    part.hidden = !passes(...JSON.parse(part.dataset.types));
  }
  byId("legend").dispatchEvent(new Event("change"));
});
