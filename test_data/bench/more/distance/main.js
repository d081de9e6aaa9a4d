// Spelling: for N words, the nearest of 500 others by edit distance.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

function word() {
  let text = "";
  const length = 4 + below(12);
  while (text.length < length) text += "etaoinshrdlu"[below(12)];
  return text;
}

/** @param {string} a @param {string} b */
function editDistance(a, b) {
  /** @type {number[]} */
  let above = [];
  while (above.length <= b.length) above.push(above.length);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const cost = a.charCodeAt(i) === b.charCodeAt(j) ? 0 : 1;
      row.push(Math.min(above[j] + cost, Math.min(above[j + 1], row[j]) + 1));
    }
    above = row;
  }
  return above[b.length];
}

const words = Array.from({ length: 500 }, word);
let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const typed = word();
  let nearest = 0;
  let least = 1000;
  for (let i = 0; i < words.length; i++) {
    const distance = editDistance(typed, words[i]);
    if (distance < least) {
      least = distance;
      nearest = i;
    }
  }
  hash = (hash * 31 + nearest + least) % 1000003;
}
console.log(`hash ${hash}`);
