// Speech tagging: find the likeliest path through a model of 24 hidden states, for N sequences of 300 symbols.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const STATES = 24, SYMBOLS = 50;

/** @param {number} rows @param {number} columns */
function costs(rows, columns) {
  return Array.from({ length: rows }, () => Array.from({ length: columns }, () => below(1000) / 128));
}

/** @param {number[][]} moves @param {number[][]} emissions @param {number[]} observed */
function decode(moves, emissions, observed) {
  let cost = Array(STATES).fill(0);
  const trail = [];
  for (const symbol of observed) {
    const next = [], origins = [];
    for (let target = 0; target < STATES; target++) {
      let best = 0, least = cost[0] + moves[0][target];
      for (let source = 1; source < STATES; source++) {
        const candidate = cost[source] + moves[source][target];
        if (candidate < least) {
          least = candidate;
          best = source;
        }
      }
      next.push(least + emissions[target][symbol]);
      origins.push(best);
    }
    cost = next;
    trail.push(origins);
  }
  let last = 0;
  for (let i = 1; i < STATES; i++) if (cost[i] < cost[last]) last = i;
  const path = [];
  for (let step = trail.length - 1; step >= 0; step--) {
    path.push(last);
    last = trail[step][last];
  }
  return path;
}

const moves = costs(STATES, STATES), emissions = costs(STATES, SYMBOLS);
let check = 0;
for (let round = 0; round < rounds; round++) {
  const observed = [];
  for (let i = 0; i < 300; i++) observed.push(below(SYMBOLS));
  for (const visited of decode(moves, emissions, observed)) check = (check * 31 + visited) % 1000003;
}
console.log(`check ${check}`);
