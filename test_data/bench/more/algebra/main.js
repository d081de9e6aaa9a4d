// Enums and match: N times, differentiate a random formula twice and evaluate it.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/**
 * @typedef {{ kind: "number", n: number } | { kind: "x" }
 *   | { kind: "sum" | "product", a: Formula, b: Formula }} Formula
 */

/** @type {Formula} */
const X = { kind: "x" };
/** @type {(n: number) => Formula} */
const number = (n) => ({ kind: "number", n });
/** @type {(a: Formula, b: Formula) => Formula} */
const sum = (a, b) => ({ kind: "sum", a, b });
/** @type {(a: Formula, b: Formula) => Formula} */
const product = (a, b) => ({ kind: "product", a, b });

/** @type {(depth: number) => Formula} */
function formula(depth) {
  if (depth === 0) return below(2) === 0 ? X : number(below(9));
  const left = formula(depth - 1);
  const right = formula(depth - 1);
  return below(2) === 0 ? sum(left, right) : product(left, right);
}

/** @type {(f: Formula) => Formula} */
function slope(f) {
  switch (f.kind) {
    case "number": return number(0);
    case "x": return number(1);
    case "sum": return sum(slope(f.a), slope(f.b));
    case "product": return sum(product(slope(f.a), f.b), product(f.a, slope(f.b)));
  }
}

/** @type {(f: Formula, x: number) => number} */
function value(f, x) {
  switch (f.kind) {
    case "number": return f.n;
    case "x": return x;
    case "sum": return (value(f.a, x) + value(f.b, x)) % 10007;
    case "product": return (value(f.a, x) * value(f.b, x)) % 10007;
  }
}

let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const curvature = slope(slope(formula(7)));
  hash = (hash * 31 + value(curvature, below(100))) % 1000003;
}
console.log(`hash ${hash}`);
