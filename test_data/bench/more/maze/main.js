// Breadth-first search: N mazes of text rows, with a queue of pairs and a map of the places seen.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @type {any[]} */
const DIRECTIONS = [[0, 1], [1, 0], [0, -1], [-1, 0]];

/** @param {number} size */
function makeMaze(size) {
  const rows = [];
  for (let y = 0; y < size; y++) {
    let row = "";
    for (let x = 0; x < size; x++) row += below(4) === 0 ? "#" : ".";
    rows.push(row);
  }
  return rows;
}

/** @param {any[]} maze */
function farthest(maze) {
  const size = maze.length;
  /** @type {Map<string, any>} */
  const seen = new Map([["20,20", 0]]);
  /** @type {any[]} */
  const queue = [[20, 20]];
  let longest = 0;
  while (queue.length > 0) {
    const here = queue.shift();
    const steps = seen.get(`${here[0]},${here[1]}`);
    if (steps > longest) longest = steps;
    for (let d = 0; d < 4; d++) {
      const x = here[0] + DIRECTIONS[d][0];
      const y = here[1] + DIRECTIONS[d][1];
      if (x < 0 || y < 0 || x >= size || y >= size || maze[y][x] === "#") continue;
      const key = `${x},${y}`;
      if (!seen.has(key)) {
        seen.set(key, steps + 1);
        queue.push([x, y]);
      }
    }
  }
  return longest;
}

let total = 0;
for (let round = Number(process.argv[2]); round > 0; round--) total += farthest(makeMaze(60));
console.log(`total ${total}`);
