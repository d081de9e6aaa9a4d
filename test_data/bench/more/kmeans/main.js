// Clustering: N times, sort 1,000 points of six dimensions into eight groups by the k-means method.

"use strict";

const DIMENSIONS = 6;
const GROUPS = 8;
let state = 123;

function uniform() {
  state = (state * 48271) % 2147483647;
  return state / 2147483647;
}

/** @param {number} count */
function makePoints(count) {
  const points = [];
  for (let i = 0; i < count; i++) {
    const point = [];
    for (let d = 0; d < DIMENSIONS; d++) point.push((((i % 11) * (d + 2)) % 7) + 3 * (uniform() + uniform()));
    points.push(point);
  }
  return points;
}

/** @param {number[]} a @param {number[]} b */
function distance2(a, b) {
  let sum = 0;
  for (let d = 0; d < a.length; d++) {
    const gap = a[d] - b[d];
    sum += gap * gap;
  }
  return sum;
}

/** @param {number[]} point @param {number[][]} centres */
function nearest(point, centres) {
  let best = 0;
  let least = Infinity;
  for (let c = 0; c < centres.length; c++) {
    const distance = distance2(point, centres[c]);
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  return best;
}

/** @param {number[][]} points */
function cluster(points) {
  const centres = points.slice(0, GROUPS);
  const labels = Array(points.length).fill(-1);
  let passes = 0;
  let moved = true;
  while (moved && passes < 20) {
    moved = false;
    passes++;
    const sums = centres.map(() => Array(DIMENSIONS).fill(0));
    const counts = Array(GROUPS).fill(0);
    for (let i = 0; i < points.length; i++) {
      const label = nearest(points[i], centres);
      if (label !== labels[i]) moved = true;
      labels[i] = label;
      counts[label]++;
      for (let d = 0; d < DIMENSIONS; d++) sums[label][d] += points[i][d];
    }
    for (let c = 0; c < GROUPS; c++) {
      if (counts[c] > 0) centres[c] = sums[c].map((sum) => sum / counts[c]);
    }
  }
  let spread = 0;
  for (let i = 0; i < points.length; i++) spread += distance2(points[i], centres[labels[i]]);
  return { passes, spread: spread / points.length };
}

let passes = 0, spread = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const result = cluster(makePoints(1000));
  passes += result.passes;
  spread += result.spread;
}
console.log(`passes ${passes} spread ${spread.toFixed(5)}`);
