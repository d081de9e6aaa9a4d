// Nested arrays: N generations of Conway's Life on a 100 by 100 torus.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @param {number[][]} grid */
function step(grid) {
  const size = grid.length;
  const next = [];
  for (let y = 0; y < size; y++) {
    const row = [];
    for (let x = 0; x < size; x++) {
      let alive = 0;
      for (let dy = -1; dy < 2; dy++) {
        const line = grid[(y + dy + size) % size];
        for (let dx = -1; dx < 2; dx++) alive += line[(x + dx + size) % size];
      }
      row.push(alive === 3 || (alive === 4 && grid[y][x] === 1) ? 1 : 0);
    }
    next.push(row);
  }
  return next;
}

let grid = Array.from({ length: 100 }, () => Array.from({ length: 100 }, () => below(2)));
let hash = 0;
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  grid = step(grid);
  for (const cell of grid[round % 100]) hash = (hash * 31 + cell) % 1000003;
}
console.log(`hash ${hash}`);
