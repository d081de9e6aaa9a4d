// Uses the page as a reader would, and then replaces it with what it saw, as JSON.

addEventListener("load", async () => {
  /** @type {(selector: string) => HTMLElement[]} */
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  /** @type {(selector: string) => HTMLElement[]} */
  const visible = (selector) => all(selector).filter((element) => element.checkVisibility());
  /** @type {(selector: string) => string[]} */
  const texts = (selector) => visible(selector).map((element) => element.textContent);
  /** @type {(element: Element) => DOMRect} */
  const box = (element) => element.getBoundingClientRect();
  /** @type {(type: string, element: Element) => boolean} */
  const send = (type, element) => element.dispatchEvent(new MouseEvent(type, { bubbles: true }));

  const [heading, source, main] = [...all("h1"), ...all("#source"), ...all("main")];
  /** @type {(line: number) => HTMLElement} */
  const sourceLine = (line) => visible("#source [data-line]")[line - 1];
  /** @type {(key: string) => boolean} */
  const press = (key) => source.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  /** @type {(name: string) => Promise<Event>} */
  const openPanel = (name) => new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    all("nav a").find((tab) => tab.textContent === name)?.click();
  });
  /** @type {(id: string, text: string) => void} */
  const pick = (id, text) => {
    const [list] = /** @type {HTMLSelectElement[]} */ (all(`#${id}`));
    list.selectedIndex = Array.from(list.options).findIndex((option) => option.text.startsWith(text));
    list.dispatchEvent(new Event("change"));
  };
  const state = () => ({
    address: location.hash,
    panel: visible("section").map((panel) => panel.dataset.panel).join(),
    chosen: texts("#source .chosen").join(),
    function: all("#functions option:checked")[0]?.textContent ?? "",
  });
  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const isChosenInSight = () => visible("main .chosen").some((element) => meet(box(element), box(main)));

  /** For each panel and line: what pointing at the line lights, and the source that pointing at that lights. */
  async function links() {
    /** @type {Record<string, unknown>} */
    const panels = {};
    for (const name of texts("nav a").toReversed()) {
      await openPanel(name);
      panels[name] = visible("#source [data-line]").map((line) => {
        send("mouseover", line);
        const lit = visible("main .lit");
        send("mouseover", heading);
        send("mouseover", lit.at(-1) ?? heading);
        return { lit: lit.map((element) => element.textContent).join("\n"), back: texts("#source .lit").join() };
      });
    }
    return panels;
  }

  async function steps() {
    /** @type {Record<string, unknown>} */
    const seen = {};
    await openPanel("parse");
    send("click", sourceLine(8));
    send("mouseover", sourceLine(2));
    seen.click = state();
    main.scrollTop = 0;
    const wasInSight = isChosenInSight();
    send("click", sourceLine(8));
    seen.secondClick = [wasInSight, isChosenInSight()];
    await openPanel("graph");
    seen.otherTab = state();
    press("ArrowUp");
    seen.arrow = state();
    press("Escape");
    seen.escape = state();

    main.scrollTop = 50;
    await openPanel("parse");
    main.scrollTop = 300;
    await openPanel("graph");
    seen.scrollOfTab = main.scrollTop;

    const width = () => box(visible("article svg")[0]).width;
    const unzoomed = width();
    all("[data-zoom]")[1].click();
    seen.zoom = Math.round((100 * width()) / unzoomed);

    pick("files", "other");
    pick("functions", "second");
    seen.otherFile = state();
    return seen;
  }

  async function graph() {
    await openPanel("graph");
    const blocks = visible("svg .block").map(box);
    const overflows = visible("svg g g text").filter((text) => {
      const block = /** @type {Element} */ (text.parentElement?.parentElement?.firstElementChild);
      return box(text).right > box(block).right;
    });
    return {
      text: texts("svg text").map((row) => row.trimStart()).join(""),
      headers: visible("svg .header").length,
      looping: visible("svg .looping").length,
      phis: texts("svg .phi").filter((text) => text.includes("= phi")).length,
      backEdges: visible("svg .back").length,
      overlaps: blocks.filter((a) => blocks.some((b) => meet(a, b))).length,
      overflows: overflows.length,
    };
  }

  /** @type {Record<string, unknown>} */
  const found = {
    first: state(),
    source: texts("#source [data-line]"),
    heading: heading.textContent,
    code: texts("dd code"),
    isAttacked: "attacked" in window,
    scripts: document.scripts.length,
    outsideResources: all("[src], link, [href]:not([href^='#'])").length,
    percentOfWidth: [source, main].map((side) => Math.round((100 * box(side).width) / innerWidth)),
  };
  if (location.hash === "") {
    Object.assign(found, { links: await links(), graph: await graph(), steps: await steps() });
  }

  const output = document.createElement("output");
  const escaped = (/** @type {string} */ letter) => `\\u00${letter.charCodeAt(0).toString(16)}`;
  output.textContent = JSON.stringify(found).replace(/[<>&]/g, escaped);
  document.documentElement.replaceChildren(output);
});
