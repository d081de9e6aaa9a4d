// Spell checking: correct N mistyped words by edit distance to the words of a generated dictionary.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

function randomLetter() {
  return "etaoinshrdlucmfw".charAt(below(16));
}

/** @param {string} a @param {string} b */
function distance(a, b) {
  /** @type {number[]} */
  const row = [];
  for (let j = 0; j <= b.length; j++) row.push(j);
  for (let i = 0; i < a.length; i++) {
    const letter = a.charCodeAt(i);
    let diagonal = row[0];
    row[0] = i + 1;
    for (let j = 0; j < b.length; j++) {
      const above = row[j + 1];
      const cost = letter === b.charCodeAt(j) ? 0 : 1;
      row[j + 1] = Math.min(Math.min(above, row[j]) + 1, diagonal + cost);
      diagonal = above;
    }
  }
  return row[b.length];
}

class Dictionary {
  constructor() {
    /** @type {string[]} */
    this.words = [];
    /** @type {Map<string, number>} */
    this.counts = new Map();
  }

  /** @param {string} word */
  add(word) {
    if (!this.counts.has(word)) this.words.push(word);
    this.counts.set(word, (this.counts.get(word) ?? 0) + 1);
  }

  /**
   * The nearest word within two edits, the commoner one on a tie; empty if there is none.
   * @param {string} typed
   */
  correct(typed) {
    if (this.counts.has(typed)) return typed;
    let best = "", bestEdits = 2, bestCount = 0;
    for (const word of this.words) {
      if (Math.abs(word.length - typed.length) <= bestEdits) {
        const edits = distance(typed, word);
        if (edits < bestEdits || (edits === bestEdits && (this.counts.get(word) ?? 0) > bestCount)) {
          best = word;
          bestEdits = edits;
          bestCount = this.counts.get(word) ?? 0;
        }
      }
    }
    return best;
  }
}

const dictionary = new Dictionary();
for (let i = 0; i < 1000; i++) {
  let word = "";
  for (let letters = 3 + below(8); letters > 0; letters--) word += randomLetter();
  for (let uses = 1 + below(4); uses > 0; uses--) dictionary.add(word);
}
let restored = 0, unknown = 0, hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const word = dictionary.words[below(dictionary.words.length)];
  let typed = word;
  for (let slips = below(4); slips > 0; slips--) {
    const at = below(typed.length);
    const added = below(3) === 0 ? "" : randomLetter();
    typed = typed.slice(0, at) + added + typed.slice(at + below(2));
  }
  const guess = dictionary.correct(typed);
  if (guess === word) restored++;
  if (guess === "") unknown++;
  for (let i = 0; i < guess.length; i++) hash = (hash * 31 + guess.charCodeAt(i)) % 1000003;
}
console.log(`restored ${restored}\nunknown ${unknown}\nhash ${hash}`);
