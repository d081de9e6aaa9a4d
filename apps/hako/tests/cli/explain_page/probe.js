// Uses the page as a reader would, and then replaces it with what it saw, as JSON.

addEventListener("load", async () => {
  /** @type {(selector: string) => HTMLElement[]} */
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  /** @type {(selector: string) => string[]} */
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const visiblePanels = () => all("section").filter((it) => it.checkVisibility()).map((it) => it.dataset.panel);
  /** @type {(type: string, element: Element) => boolean} */
  const send = (type, element) => element.dispatchEvent(new MouseEvent(type, { bubbles: true }));
  /** @type {(action: () => void) => Promise<Event>} */
  const navigate = (action) => new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    action();
  });
  /** @type {(name: string) => Promise<Event>} */
  const openPanel = (name) => navigate(() => all(`nav a[href="#${name}"]`)[0].click());
  const [heading] = all("h1");
  const line6 = all("#source div")[5];

  /** @type {Record<string, unknown> & { panels: Record<string, unknown> }} */
  const found = {
    source: texts("#source div"),
    heading: heading.textContent,
    isAttacked: "attacked" in window,
    scripts: document.scripts.length,
    outsideResources: all("[src], link, [href]:not([href^='#'])").length,
    firstPanels: visiblePanels(),
    panels: {},
  };

  for (const name of texts("nav a").slice(1)) {
    await openPanel(name);
    send("mouseover", line6);
    const lit = all(`[data-panel="${name}"] .lit`);
    send("mouseover", heading);
    send("mouseover", lit.at(-1) ?? heading);
    const litByLine6 = lit.map((element) => element.textContent).join("\n");
    found.panels[name] = { visible: visiblePanels(), litByLine6, litSource: texts("#source .lit") };
  }

  await openPanel("graph");
  await navigate(() => send("click", line6));
  send("mouseover", heading);
  found.litAfterClick = texts("#source .lit");

  /** @type {(element: Element) => DOMRect} */
  const box = (element) => element.getBoundingClientRect();
  const blocks = all("svg .block").map(box);
  /** @type {(a: DOMRect, b: DOMRect) => boolean} */
  const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  found.graph = {
    headers: all("svg .header").length,
    looping: all("svg .looping").length,
    phis: texts("svg .phi").filter((text) => text.includes("= phi")).length,
    backEdges: all("svg .back").length,
    overlaps: blocks.filter((a) => blocks.some((b) => meet(a, b))).length,
    overflows: all("svg g g text").filter((text) => box(text).right > box(/** @type {Element} */ (text.parentElement?.parentElement?.firstElementChild)).right).length,
  };

  const output = document.createElement("output");
  output.textContent = JSON.stringify(found).replace(/[<>&]/g, (it) => `\\u00${it.charCodeAt(0).toString(16)}`);
  document.documentElement.replaceChildren(output);
});
