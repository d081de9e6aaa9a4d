// Numbers: N least-squares fits, by the normal equations and Cholesky's method.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const SAMPLES = 200, FEATURES = 24;

/** @param {number} rows @param {number} columns @returns {number[][]} */
function zeros(rows, columns) {
  return Array.from({ length: rows }, () => Array(columns).fill(0));
}

/** @param {number[][]} matrix */
function cholesky(matrix) {
  const lower = zeros(FEATURES, FEATURES);
  for (let i = 0; i < FEATURES; i++) {
    for (let j = 0; j <= i; j++) {
      let rest = matrix[i][j];
      for (let k = 0; k < j; k++) rest -= lower[i][k] * lower[j][k];
      lower[i][j] = i === j ? Math.sqrt(rest) : rest / lower[j][j];
    }
  }
  return lower;
}

/** @param {number[][]} lower @param {number[]} right */
function solve(lower, right) {
  const x = right.slice();
  for (let i = 0; i < FEATURES; i++) {
    for (let k = 0; k < i; k++) x[i] -= lower[i][k] * x[k];
    x[i] /= lower[i][i];
  }
  for (let i = FEATURES - 1; i >= 0; i--) {
    for (let k = i + 1; k < FEATURES; k++) x[i] -= lower[k][i] * x[k];
    x[i] /= lower[i][i];
  }
  return x;
}

let total = 0;
for (let round = 0; round < rounds; round++) {
  const normal = zeros(FEATURES, FEATURES), right = Array(FEATURES).fill(0);
  for (let sample = 0; sample < SAMPLES; sample++) {
    const row = [];
    let target = below(100) / 100;
    for (let i = 0; i < FEATURES; i++) {
      row.push(below(2000) / 1000 - 1);
      target += row[i] * i;
    }
    for (let i = 0; i < FEATURES; i++) {
      right[i] += row[i] * target;
      for (let j = 0; j <= i; j++) normal[i][j] += row[i] * row[j];
    }
  }
  total += solve(cholesky(normal), right)[FEATURES - 1];
}
console.log(`weights ${Math.floor(total * 100)}`);
