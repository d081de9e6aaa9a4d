// Lazy streams: N times, run three pipelines of closures that give their next item on each call.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {() => number | null} Stream */

/** @param {number} start @returns {Stream} */
function countFrom(start) {
  let current = start - 1;
  return () => ++current;
}

/** @param {Stream} source @param {(item: number) => number} change @returns {Stream} */
function map(source, change) {
  return () => {
    const item = source();
    return item === null ? null : change(item);
  };
}

/** @param {Stream} source @param {(item: number) => boolean} keep @returns {Stream} */
function filter(source, keep) {
  return () => {
    let item = source();
    while (item !== null && !keep(item)) item = source();
    return item;
  };
}

/** @param {Stream} source @param {number} count @returns {Stream} */
function take(source, count) {
  return () => {
    if (count === 0) return null;
    count--;
    return source();
  };
}

/** @param {Stream} first @param {Stream} second @param {(a: number, b: number) => number} combine @returns {Stream} */
function zip(first, second, combine) {
  return () => {
    const a = first(), b = second();
    return a === null || b === null ? null : combine(a, b);
  };
}

/** @param {Stream} source @param {number} total @param {(total: number, item: number) => number} step */
function fold(source, total, step) {
  for (let item = source(); item !== null; item = source()) total = step(total, item);
  return total;
}

let squares = 0, peaks = 0, hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const divisor = 2 + below(5);
  const multiples = filter(countFrom(below(1000)), (n) => n % divisor === 0);
  squares = fold(take(map(multiples, (n) => n * n), 500), squares, (sum, n) => (sum + n) % 1000003);

  const readings = take(() => below(1000), 1000);
  const weighted = zip(readings, countFrom(1), (reading, weight) => (reading * weight) % 9973);
  peaks += fold(weighted, 0, (best, n) => Math.max(best, n));

  const odds = filter(map(countFrom(divisor), (n) => n * 3 + 1), (n) => n % 2 === 1);
  const gaps = zip(odds, () => below(5000), (a, b) => Math.abs(a - b));
  hash = fold(take(filter(gaps, (n) => n > 500), 500), hash, (sum, n) => (sum * 31 + n) % 1000003);
}
console.log(`squares ${squares}\npeaks ${peaks}\nhash ${hash}`);
