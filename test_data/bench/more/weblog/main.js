// Data script: N times, write an access log, parse its lines into records and total them by page.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

function makeLog() {
  const pages = ["/index.html", "/api/users", "/api/orders", "/static/app.js", "/login", "/search"];
  const lines = [];
  for (let i = 0; i < 2000; i++) {
    const status = below(10) === 0 ? 404 : 200;
    const page = `${pages[below(6)]}?id=${below(1000)}`;
    lines.push(`10.0.${below(8)}.${below(50)} get ${page} ${status} ${below(9000)}`);
  }
  return lines.join("\n");
}

/** @param {string} line */
function parse(line) {
  /** @type {any} */
  const parts = line.split(" ");
  return {
    address: parts[0],
    method: parts[1].toUpperCase(),
    page: parts[2].substring(0, parts[2].indexOf("?")),
    status: Number(parts[3]),
    bytes: Number(parts[4]),
  };
}

const totals = new Map();
const visitors = new Set();
for (let round = Number(process.argv[2]); round > 0; round--) {
  const hits = makeLog().split("\n").map(parse);
  hits.filter((hit) => hit.status === 200 && !hit.page.startsWith("/static")).forEach((hit) => {
    const key = `${hit.method} ${hit.page}`;
    if (!totals.has(key)) totals.set(key, { hits: 0, bytes: 0 });
    totals.get(key).hits += 1;
    totals.get(key).bytes += hit.bytes;
    visitors.add(hit.address);
  });
}
for (const key of [...totals.keys()].sort()) console.log(`${key} ${totals.get(key).hits} ${totals.get(key).bytes}`);
console.log(`visitors ${visitors.size}`);
