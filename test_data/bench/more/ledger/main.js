// Records as text: N times, write 2,000 comma-separated lines, split them and total them by account.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

function write() {
  const towns = ["Sapporo", "Sendai", "Yokohama", "Nagoya", "Kyoto", "Hiroshima", "Fukuoka"];
  const lines = [];
  while (lines.length < 2000) {
    const kind = below(3) === 0 ? "debit" : "credit";
    lines.push(`${towns[below(7)]}-${below(40)},${kind}, ${below(50000)}`);
  }
  return lines.join("\n");
}

/** @param {string} text */
function summarise(text) {
  const accounts = new Map();
  for (const line of text.split("\n")) {
    const fields = line.split(",");
    const name = fields[0].toUpperCase();
    let account = accounts.get(name);
    if (account === undefined) accounts.set(name, (account = { balance: 0, entries: 0 }));
    const amount = Number(fields[2].trim());
    account.balance += fields[1] === "debit" ? -amount : amount;
    account.entries++;
  }
  let report = "";
  for (const name of [...accounts.keys()].sort()) {
    const account = accounts.get(name);
    report += `${name}: ${account.balance} in ${account.entries}\n`;
  }
  return report;
}

let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const report = summarise(write());
  for (let i = 0; i < report.length; i++) hash = (hash * 31 + report.charCodeAt(i)) % 1000003;
}
console.log(`hash ${hash}`);
