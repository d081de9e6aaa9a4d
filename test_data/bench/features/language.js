// Features of the language itself.
"use strict";

/** @typedef {{tag: 0} | {tag: 1, n: number} | {tag: 2, w: number, h: number}} Shape */

class Point {
  /** @param {number} x */
  constructor(x) {
    this.x = x;
    /** @type {number | null} */
    this.kept = null;
  }
  get twice() { return this.x * 2; }
  get square() { return (this.kept ??= this.x * this.x); }
  weight() { return this.x; }
  toString() { return "P" + this.x; }
}

class Heavy extends Point {
  weight() { return super.weight() + 1; }
}

/** @param {number} count */
function counter(count) {
  return (/** @type {number} */ step) => (count += step);
}

/** @param {number} i */
function checked(i) {
  if (i % 4 === 0) throw new Error("bad");
  return i & 7;
}

/** @param {number} i @returns {{ok: true, value: number} | {ok: false, error: string}} */
function halved(i) {
  return i % 4 === 0 ? { ok: false, error: "bad" } : { ok: true, value: i >> 1 };
}

/** @param {number} i */
function halvedTwice(i) {
  const half = halved(i);
  return half.ok ? halved(half.value) : half;
}

/** @param {number} n */
function closureCalls(n) {
  const steps = [counter(0), (/** @type {number} */ x) => x + 1];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += steps[i & 1](i & 3) & 255;
  }
  return sum;
}

/** @param {number} n */
function closureCreation(n) {
  const kept = [counter(0), counter(1)];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    kept[i & 1] = counter(i & 255);
    sum += kept[0](1);
  }
  return sum;
}

/** @param {number} n */
function enums(n) {
  /** @type {Shape[]} */
  const kept = [{ tag: 0 }, { tag: 0 }];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    kept[i & 1] = i % 3 === 0 ? { tag: 1, n: i & 7 } : { tag: 2, w: i & 3, h: 2 };
    const shape = kept[0];
    sum += shape.tag === 0 ? 0 : shape.tag === 1 ? shape.n : shape.w * shape.h;
  }
  return sum;
}

/** @param {number} n */
function matchText(n) {
  const words = ["if", "continue", "interface", "other"];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const word = words[i & 3];
    sum += word === "if" ? 1 : word === "interface" ? 2 : word === "continue" ? 3 : 4;
  }
  return sum;
}

/** @param {number} n */
function catching(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    try {
      sum += checked(i);
    } catch (e) {
      sum += /** @type {Error} */ (e).message.length;
    }
  }
  return sum;
}

/** @param {number} n */
function cleanups(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    try {
      sum += checked(i | 1);
    } finally {
      sum += 1;
    }
  }
  return sum;
}

/** @param {number} n */
function results(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const result = halvedTwice(i);
    if (result.ok) sum += result.value & 7;
  }
  return sum;
}

/** @param {number} n */
function properties(n) {
  const points = [new Point(2), new Point(3)];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += points[i & 1].twice + points[i & 1].square;
  }
  return sum;
}

/** @param {number} n */
function delegation(n) {
  const points = [new Point(2), new Heavy(3)];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += points[i & 1].weight();
  }
  return sum;
}

/** @param {number} n */
function dynamicFields(n) {
  /** @type {Record<string, number>[]} */
  const bags = [{}, {}];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    bags[i & 1].extra = i & 7;
    sum += bags[0].extra;
  }
  return sum;
}

/** @param {number} n */
function fieldsByName(n) {
  /** @type {Record<string, number>} */
  const bag = {};
  const names = ["left", "right"];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    bag[names[i & 1]] = i & 7;
    sum += bag[names[0]];
  }
  return sum;
}

/** @param {number} n */
function mixedTypes(n) {
  const values = [1, "four", 2.5, null, [1, 2], new Point(3)];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const value = values[i % 6];
    if (typeof value === "number") sum += Number.isInteger(value) ? value : 0;
    else if (typeof value === "string" || Array.isArray(value)) sum += value.length;
    else if (value instanceof Point) sum += value.x;
  }
  return sum;
}

/** @param {number} n */
function mixedNumbers(n) {
  const values = [1, 2.5, 3, 0.5];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    if (values[i & 3] * 2 + values[(i >> 2) & 3] > 4) sum += 1;
  }
  return sum;
}

/** @param {number} n */
function weakReferences(n) {
  const points = [new Point(2), new Point(3)];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += new WeakRef(points[i & 1]).deref()?.x ?? 0;
  }
  return sum;
}

/** @param {number} n */
function instanceText(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += ("at " + new Point(i)).length;
  }
  return sum;
}

/** @param {number} n */
function futures(n) {
  // `await` in JavaScript goes through the event loop, which a finished future need not.
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const low = { ready: i & 7 };
    sum += low.ready;
  }
  return sum;
}

class Resource {
  /** @param {number[]} closed */
  constructor(closed) {
    this.closed = closed;
  }
  fini() {
    this.closed[0] += 1;
  }
}

/** @param {number} n */
function finalising(n) {
  const closed = [0];
  for (let i = 0; i < n; i++) new Resource(closed).fini();
  return closed[0];
}

/** @param {number} n */
function keptRecords(n) {
  const kept = [{ x: 0, y: 0 }, { x: 0, y: 0 }];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    kept[i & 1] = { x: i & 7, y: i & 3 };
    sum += kept[0].x * kept[1].y;
  }
  return sum;
}

class Position {
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

/** @param {number} n */
function keptBoxes(n) {
  const kept = [new Position(0, 0), new Position(0, 0)];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    kept[i & 1] = new Position(i & 7, i & 3);
    sum += kept[0].x * kept[1].y;
  }
  return sum;
}

/** @param {number} n */
function recordCopies(n) {
  let at = { x: 0, y: 0 };
  for (let i = 0; i < n; i++) {
    at = { x: (at.x + at.y + i) & 1023, y: at.y };
    if (at.x < 512) at = { x: at.x, y: at.y ^ at.x };
  }
  return at.x + at.y;
}

function thousand() {
  return Array.from({ length: 1000 }, (_, i) => (i * 7) & 255);
}

/** @param {number} n */
function elementLoops(n) {
  const numbers = thousand();
  let sum = 0;
  for (let round = 0; round < Math.trunc(n / 1000); round++) {
    for (const number of numbers) sum = (sum ^ number) + 1;
  }
  return sum;
}

/** @param {number} n */
function indexLoops(n) {
  const numbers = thousand();
  let sum = 0;
  for (let round = 0; round < Math.trunc(n / 1000); round++) {
    for (let i = 0; i < numbers.length; i++) sum = (sum ^ numbers[i]) + 1;
  }
  return sum;
}

/** @param {number} n */
function characterLoops(n) {
  const text = "a few word".repeat(100);
  let spaces = 0;
  for (let round = 0; round < Math.trunc(n / 1000); round++) {
    for (const character of text) if (character === " ") spaces += 1;
  }
  return spaces;
}

module.exports = {
  closureCalls,
  closureCreation,
  enums,
  matchText,
  catching,
  cleanups,
  results,
  properties,
  delegation,
  dynamicFields,
  fieldsByName,
  mixedTypes,
  mixedNumbers,
  weakReferences,
  instanceText,
  futures,
  finalising,
  keptRecords,
  keptBoxes,
  recordCopies,
  elementLoops,
  indexLoops,
  characterLoops,
};
