// Methods of arrays and maps.
"use strict";

/** @param {number} n */
function numbers(n) {
  const values = [];
  for (let i = 0; i < n; i++) values.push((i * 7919) % 1000003);
  return values;
}

/** @param {number} n */
function sortNumbers(n) {
  const whole = numbers(n);
  const halves = whole.map((x) => x * 0.5);
  whole.sort((a, b) => a - b);
  halves.sort((a, b) => a - b);
  return whole[n >> 1] + Math.trunc(halves[n >> 1]);
}

/** @param {number} n */
function sortTexts(n) {
  const words = numbers(n).map((x) => "word " + x);
  words.sort();
  return words[n >> 1];
}

/** @param {number} n */
function callbacks(n) {
  const values = numbers(1000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    values.map((x) => x + i).filter((x) => x % 2 === 0).forEach((x) => (sum += x & 7));
  }
  return sum;
}

/** @param {number} n */
function inserting(n) {
  const values = numbers(200);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    values.splice(i % 200, 0, i);
    sum += values.splice((i * 7) % 200, 1)[0] & 7;
  }
  return sum;
}

/** @param {number} n */
function queueing(n) {
  const queue = numbers(10000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    queue.push(i);
    sum += (queue.shift() ?? 0) & 7;
  }
  return sum;
}

/** @param {number} n */
function arraySearch(n) {
  const values = numbers(200);
  const words = values.map((x) => "word " + x);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += values.indexOf(values[i % 200]) + words.indexOf(words[i % 50]);
  }
  return sum;
}

/** @param {number} n */
function slicing(n) {
  const values = numbers(100);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += values.slice(i & 31, 64).reverse().pop() ?? 0;
  }
  return sum;
}

/** @param {number} n */
function mapChurn(n) {
  const map = new Map();
  let sum = 0;
  for (let i = 0; i < n; i++) {
    map.set("key " + i, i);
    if (map.delete("key " + (i >> 1))) sum += map.size & 7;
  }
  return sum;
}

/** @param {number} n */
function mapKeys(n) {
  const map = new Map();
  for (let i = 0; i < 100; i++) map.set("key number " + ((i * 37) % 100), i);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += map.get([...map.keys()].sort()[i % 100]);
  }
  return sum;
}

/** @param {number} n */
function mapLiterals(n) {
  const kept = [];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    kept[i & 1] = { x: i & 7, y: 2, name: "point" };
    sum += kept[0].x + kept[0].y;
  }
  return sum;
}

module.exports = {
  sortNumbers,
  sortTexts,
  callbacks,
  inserting,
  queueing,
  arraySearch,
  slicing,
  mapChurn,
  mapKeys,
  mapLiterals,
};
