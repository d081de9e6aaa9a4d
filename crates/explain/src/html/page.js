// Pointing at anything with a `data-line` lights every element of that source line. A click keeps it lit, and
// scrolls the other side there. The address holds the panel and that line, as in `#graph:7`.

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

const [source] = all("#source");
const panels = all("[data-panel]");
const byLine = Map.groupBy(all("[data-line]"), (element) => element.dataset.line);
let [panel] = panels;
/** @type {string | undefined} */
let pinned;
/** @type {string | undefined} */
let lit;

/** @param {string | undefined} line */
function light(line) {
  byLine.get(lit)?.forEach((element) => element.classList.remove("lit"));
  byLine.get(line)?.forEach((element) => element.classList.add("lit"));
  lit = line;
}

function followAddress() {
  const [name, line] = location.hash.slice(1).split(":");
  panel = panels.find((candidate) => candidate.dataset.panel === name) ?? panels[0];
  pinned = line ?? pinned;
  panels.forEach((section) => (section.hidden = section !== panel));
  for (const tab of all("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#${panel.dataset.panel}` ? "page" : null;
  }
  light(pinned);
  for (const side of [source, panel]) {
    const elements = byLine.get(pinned)?.filter((element) => side.contains(element)) ?? [];
    if (!elements.some((element) => element.matches(":hover"))) {
      elements[0]?.scrollIntoView({ block: "center" });
    }
  }
}

/** @type {(event: Event) => string | undefined} */
const lineOf = (event) =>
  /** @type {Element} */ (event.target).closest("[data-line]")?.getAttribute("data-line") ?? undefined;

addEventListener("mouseover", (event) => light(lineOf(event) ?? pinned));
addEventListener("click", (event) => {
  if (lineOf(event)) {
    location.replace(`#${panel.dataset.panel}:${lineOf(event)}`);
  }
});
addEventListener("hashchange", followAddress);
followAddress();
