// Data: N batches of invoice lines are written, parsed, grouped by customer and ranked.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const PRODUCTS = ["cable", "keyboard", "monitor stand", "lamp", "docking station"];

function batch() {
  const lines = [];
  for (let i = 0; i < 400; i++) {
    lines.push(`customer-${below(60)};${PRODUCTS[below(5)]};${1 + below(9)};${199 + below(9000)}`);
  }
  return lines;
}

/** @typedef {{ name: string, cents: number, bulky: number, arrival: number }} Account */

let written = 0, highest = "";
for (let round = 0; round < rounds; round++) {
  /** @type {Map<string, Account>} */
  const byName = new Map();
  /** @type {Account[]} */
  const accounts = [];
  for (const line of batch()) {
    const fields = line.split(";"), name = fields[0];
    let account = byName.get(name);
    if (account === undefined) {
      account = { name, cents: 0, bulky: 0, arrival: accounts.length };
      byName.set(name, account);
      accounts.push(account);
    }
    account.cents += Number(fields[2]) * Number(fields[3]);
    if (fields[1].includes(" ")) account.bulky++;
  }
  accounts.sort((a, b) => (a.cents === b.cents ? a.arrival - b.arrival : b.cents - a.cents));
  const rows = accounts.slice(0, 10).map(
    (account) => `${account.name.toUpperCase()} owes ${Math.floor(account.cents / 100)} for ${account.bulky} bulky`,
  );
  written += rows.join("\n").length;
  highest = rows[0];
}
console.log(`${highest}, ${written} characters`);
