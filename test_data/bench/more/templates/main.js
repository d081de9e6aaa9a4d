// Web pages: parse a template with sections and fields, and fill it in for N invoices.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const SOURCE = "<h1>Invoice {number}</h1><p>{customer}</p><table>{#lines}<tr><td>{item}</td><td>{count}</td>" +
  "<td>{#notes}<i>{note} for {customer}</i>{/}</td></tr>{/}</table><p>Thank you, {customer}.</p>";

/** @typedef {{ kind: string, text: string, parts: Part[] }} Part */

let at = 0;

/** @returns {Part[]} */
function parse() {
  const parts = [];
  for (;;) {
    const open = SOURCE.indexOf("{", at);
    parts.push({ kind: "text", text: SOURCE.substring(at, open < 0 ? SOURCE.length : open), parts: [] });
    if (open < 0) return parts;
    at = SOURCE.indexOf("}", open) + 1;
    const tag = SOURCE.substring(open + 1, at - 1);
    if (tag === "/") return parts;
    if (tag.startsWith("#")) parts.push({ kind: "section", text: tag.substring(1), parts: parse() });
    else parts.push({ kind: "field", text: tag, parts: [] });
  }
}

/** @param {Record<string, any>[]} scopes @param {string} name */
function lookUp(scopes, name) {
  let depth = scopes.length - 1;
  while (scopes[depth][name] === undefined) depth--;
  return scopes[depth][name];
}

/** @param {Part[]} parts @param {Record<string, any>[]} scopes @param {string[]} out */
function render(parts, scopes, out) {
  for (const part of parts) {
    if (part.kind === "text") {
      out.push(part.text);
    } else if (part.kind === "field") {
      out.push(String(lookUp(scopes, part.text)).replaceAll("&", "&amp;"));
    } else {
      for (const scope of lookUp(scopes, part.text)) {
        scopes.push(scope);
        render(part.parts, scopes, out);
        scopes.pop();
      }
    }
  }
}

const items = ["nuts & bolts", "washers", "a long hinge", "glue"], parts = parse();
let size = 0;
for (let number = 0; number < rounds; number++) {
  /** @type {string[]} */
  const out = [];
  const lines = [];
  for (let left = 3 + below(8); left > 0; left--) {
    const notes = below(3) === 0 ? [{ note: "packed apart" }] : [];
    lines.push({ item: items[below(4)], count: below(500), notes });
  }
  render(parts, [{ number, customer: `Customer ${below(900)}`, lines }], out);
  size += out.join("").length;
}
console.log(`size ${size}`);
