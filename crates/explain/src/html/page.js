// The page shows one panel and one file at a time, and one line of that file may be chosen. The address holds all
// three, as in `#graph:7@2` for line 7 of file 2. Whatever the reader does changes the address, and `show` does the rest.
//
// A *place* is a file's number and a line, as in `2:7`. Each element that came from a place has it as `data-line`.

/** @typedef {{ panel: string, file: number, line: number }} View `line` is 0 if none is chosen. */

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => Array.from(within.querySelectorAll(selector));

const [source] = all("#source");
const [main] = all("main");
const panels = all("[data-panel]");
const [fileList, functionList] = /** @type {HTMLSelectElement[]} */ (all("header select"));
const [clearButton] = /** @type {HTMLButtonElement[]} */ (all("#clear"));
const everyFunction = Array.from(functionList.options);

/** @type {Map<string, HTMLElement[]>} */
const byPlace = new Map();
for (const element of all("[data-line]")) {
  const place = element.dataset.line ?? "";
  byPlace.set(place, byPlace.get(place) ?? []);
  byPlace.get(place)?.push(element);
}

/** @type {View} */
let view = { panel: "", file: -1, line: 0 };

/** @type {(view: View) => string} */
const placeOf = ({ file, line }) => `${file}:${line}`;

/** @type {(view: View) => string} */
const addressOf = ({ panel, file, line }) => `#${panel}${line ? `:${line}` : ""}${file ? `@${file}` : ""}`;

/** @returns {View} */
function viewInAddress() {
  const [, name, line, file] = /^#([\w-]*)(?::(\d+))?(?:@(\d+))?$/.exec(location.hash) ?? [];
  const panel = panels.find((candidate) => candidate.dataset.panel === name) ?? panels[0];
  const wanted = { panel: panel.dataset.panel ?? "", file: Number(file ?? 0), line: Number(line ?? 0) };
  if (wanted.file >= fileList.length) {
    return { ...wanted, file: 0, line: 0 };
  }
  return byPlace.has(placeOf(wanted)) ? wanted : { ...wanted, line: 0 };
}

/** For each class that `mark` gives, the place that has it. @type {Record<string, string>} */
const marked = {};

/** @type {(className: string, place: string) => void} */
function mark(className, place) {
  byPlace.get(marked[className])?.forEach((element) => element.classList.remove(className));
  byPlace.get(place)?.forEach((element) => element.classList.add(className));
  marked[className] = place;
}

/** How far each side was scrolled when it last showed something. @type {Map<string, [number, number]>} */
const scrollPositions = new Map();

/** Each side, with a name for what it shows in this view. @type {(view: View) => [HTMLElement, string][]} */
const sidesOf = ({ panel, file }) => [[source, `source ${file}`], [main, `${panel} ${file}`]];

/** Scrolls a side to the chosen line, unless some of that is in sight already. @param {HTMLElement} side */
function reveal(side) {
  const frame = side.getBoundingClientRect();
  const shown = (byPlace.get(placeOf(view)) ?? []).filter((element) => {
    return side.contains(element) && !element.closest("[hidden]");
  });
  const isInSight = shown.some((element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    const isHeading = element.matches("h2");
    return !isHeading && top >= frame.top + 24 && bottom <= frame.bottom && left < frame.right && right > frame.left;
  });
  if (isInSight || shown.length === 0) {
    return;
  }
  // A heading sticks to the top of the side, so where it stands says nothing of where its function begins.
  if (shown[0].matches("h2")) {
    shown[0].parentElement?.scrollIntoView({ block: "start" });
  } else {
    shown[0].scrollIntoView({ block: "center" });
  }
}

/** Lists the file's functions, and names the one that the chosen line is in. */
function showFunctions() {
  const headings = (byPlace.get(placeOf(view)) ?? []).flatMap((element) => {
    return element.closest("article")?.querySelector("h2") ?? [];
  });
  const heading = headings.find((candidate) => !candidate.closest("[hidden]")) ?? headings.at(-1);
  const options = everyFunction.filter((option) => option.value.startsWith(`${view.file}:`));
  functionList.replaceChildren(...options);
  functionList.selectedIndex = options.findIndex((option) => {
    return option.value === heading?.dataset.line && option.text === heading.textContent;
  });
}

/** @param {View} next */
function show(next) {
  for (const [side, name] of sidesOf(view)) {
    scrollPositions.set(name, [side.scrollLeft, side.scrollTop]);
  }
  view = next;
  panels.forEach((panel) => (panel.hidden = panel.dataset.panel !== view.panel));
  all("[data-file]").forEach((part) => (part.hidden = Number(part.dataset.file) !== view.file));
  for (const tab of all("nav a")) {
    tab.setAttribute("href", addressOf({ ...view, panel: tab.textContent }));
    tab.setAttribute("aria-current", String(tab.textContent === view.panel));
  }
  fileList.selectedIndex = view.file;
  clearButton.disabled = view.line === 0;
  showFunctions();
  mark("chosen", placeOf(view));
  for (const [side, name] of sidesOf(view)) {
    side.scrollTo(...(scrollPositions.get(name) ?? [0, 0]));
    reveal(side);
  }
}

/** Adds no step to the browser's history. @param {Partial<View>} change */
function go(change) {
  history.replaceState(null, "", addressOf({ ...view, ...change }));
  show(viewInAddress());
}

/** @param {string} place */
function choose(place) {
  const [file, line] = place.split(":").map(Number);
  go({ file, line });
}

/** @type {(event: Event) => string} */
const placeAt = (event) => /** @type {Element} */ (event.target).closest("[data-line]")?.getAttribute("data-line") ?? "";

/** @param {KeyboardEvent} event */
function moveByKey(event) {
  const last = all(`[data-file="${view.file}"]`, source)[0].children.length;
  /** @type {Record<string, number | undefined>} */
  const targets = {
    ArrowDown: view.line + 1,
    ArrowUp: view.line - 1,
    PageDown: view.line + 20,
    PageUp: view.line - 20,
    Home: 1,
    End: last,
  };
  const target = targets[event.key];
  if (target !== undefined) {
    event.preventDefault();
    go({ line: Math.min(Math.max(target, 1), last) });
  }
}

let zoom = 1;

/** @param {string | undefined} factor A number to multiply the zoom by, or `fit`. */
function zoomGraphs(factor) {
  zoom = factor === "fit" ? 1 : zoom * Number(factor);
  main.classList.toggle("fitted", factor === "fit");
  main.style.setProperty("--zoom", String(zoom));
  reveal(main);
}

addEventListener("mouseover", (event) => mark("lit", placeAt(event)));
addEventListener("click", (event) => placeAt(event) && choose(placeAt(event)));
addEventListener("keydown", (event) => event.key === "Escape" && go({ line: 0 }));
addEventListener("hashchange", () => show(viewInAddress()));
source.addEventListener("keydown", moveByKey);
clearButton.addEventListener("click", () => go({ line: 0 }));
fileList.addEventListener("change", () => go({ file: fileList.selectedIndex, line: 0 }));
functionList.addEventListener("change", () => choose(functionList.value));
for (const button of all("[data-zoom]")) {
  button.addEventListener("click", () => zoomGraphs(button.dataset.zoom));
}
show(viewInAddress());
