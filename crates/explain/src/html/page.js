// Pointing at anything with a `data-line` lights all that has the same one. A click keeps it lit, and
// scrolls the other side there. The address holds the panel and that line, as in `#graph:7`.

const source = document.getElementById("source");
const panels = [...document.querySelectorAll("[data-panel]")];
const byLine = Map.groupBy(document.querySelectorAll("[data-line]"), (element) => element.dataset.line);
let panel, pinned, lit;

function light(line) {
  byLine.get(lit)?.forEach((element) => element.classList.remove("lit"));
  byLine.get(line)?.forEach((element) => element.classList.add("lit"));
  lit = line;
}

function followAddress() {
  const [name, line] = location.hash.slice(1).split(":");
  panel = panels.find((it) => it.dataset.panel === name) ?? panels[0];
  pinned = line ?? pinned;
  panels.forEach((it) => (it.hidden = it !== panel));
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.hash === `#${panel.dataset.panel}` ? "page" : null;
  }
  light(pinned);
  for (const side of [source, panel]) {
    const elements = byLine.get(pinned)?.filter((element) => side.contains(element)) ?? [];
    if (!elements.some((element) => element.matches(":hover"))) {
      elements[0]?.scrollIntoView({ block: "center" });
    }
  }
}

const lineOf = (event) => event.target.closest("[data-line]")?.dataset.line;

addEventListener("mouseover", (event) => light(lineOf(event) ?? pinned));
addEventListener("click", (event) => {
  if (lineOf(event)) {
    location.replace(`#${panel.dataset.panel}:${lineOf(event)}`);
  }
});
addEventListener("hashchange", followAddress);
followAddress();
