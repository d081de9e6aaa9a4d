// Float stencil: N steps of heat spreading over a plate with cold edges and random sparks.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @param {number} width @param {number} height */
function makeGrid(width, height) {
  const grid = [];
  for (let y = 0; y < height; y++) {
    const row = [];
    for (let x = 0; x < width; x++) row.push(0);
    grid.push(row);
  }
  return grid;
}

/** @param {number[][]} source @param {number[][]} target @param {number} rate */
function spread(source, target, rate) {
  for (let y = 1; y < source.length - 1; y++) {
    const above = source[y - 1];
    const row = source[y];
    const under = source[y + 1];
    const out = target[y];
    for (let x = 1; x < row.length - 1; x++) {
      const around = above[x] + under[x] + row[x - 1] + row[x + 1];
      out[x] = row[x] + rate * (around - 4 * row[x]);
    }
  }
}

/** @param {number[][]} grid */
function report(grid) {
  let total = 0;
  let peak = 0;
  for (const row of grid) {
    for (const heat of row) {
      total += heat;
      peak = Math.max(peak, heat);
    }
  }
  console.log(`total ${Math.floor(total * 1000)}`);
  console.log(`peak ${Math.floor(peak * 1000000)}`);
}

const width = 160;
const height = 120;
let plate = makeGrid(width, height);
let spare = makeGrid(width, height);
for (let steps = Number(process.argv[2]); steps > 0; steps--) {
  const y = 1 + below(height - 2);
  const x = 1 + below(width - 2);
  plate[y][x] += 50.5;
  spread(plate, spare, 0.2);
  [plate, spare] = [spare, plate];
}
report(plate);
