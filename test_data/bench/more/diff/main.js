// Text tools: N times, edit a file of 600 lines, and list the changes by Myers's method.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

/** @param {string[]} lines */
function edited(lines) {
  const result = [];
  for (const line of lines) {
    const chance = below(100);
    if (chance < 6) result.push(`  added_call(${below(40)})`);
    if (chance < 94) result.push(line);
  }
  return result;
}

/** @param {number[]} row @param {number} i */
const comesFromAbove = (row, i) => i === 0 || (i < row.length && row[i - 1] < row[i]);

/** @param {string[]} old @param {string[]} current */
function search(old, current) {
  /** @type {number[][]} */
  const rows = [];
  for (;;) {
    const edits = rows.length, row = [];
    for (let i = 0; i <= edits; i++) {
      let x = 0;
      if (edits > 0) x = comesFromAbove(rows[edits - 1], i) ? rows[edits - 1][i] : rows[edits - 1][i - 1] + 1;
      let y = x - (2 * i - edits);
      while (x < old.length && y < current.length && old[x] === current[y]) {
        x++;
        y++;
      }
      row.push(x);
      if (x >= old.length && y >= current.length) return { rows, diagonal: i };
    }
    rows.push(row);
  }
}

/** @param {string[]} old @param {string[]} current */
function changes(old, current) {
  const found = search(old, current), listed = [];
  let i = found.diagonal;
  for (let edits = found.rows.length - 1; edits >= 0; edits--) {
    const row = found.rows[edits];
    if (comesFromAbove(row, i)) listed.push("+" + current[row[i] - (2 * i - edits)]);
    else listed.push("-" + old[row[--i]]);
  }
  return listed;
}

let count = 0, size = 0;
for (let round = 0; round < rounds; round++) {
  const lines = [];
  for (let i = 0; i < 600; i++) lines.push(`  value_${below(30)} = step(${below(4)})`);
  const listed = changes(lines, edited(lines));
  count += listed.length;
  size += listed.join("\n").length;
}
console.log(`changes ${count} size ${size}`);
