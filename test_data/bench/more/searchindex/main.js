// Text search: N times, index 150 generated notes by their word stems, and rank them for 40 queries.

"use strict";

const STEMS = "walk paint cook load print sort pack mark plant climb count build test check fold mail".split(" ");
const PREFIXES = ["", "", "", "re", "un", "over", "pre", "out"];
const SUFFIXES = ["ing", "ed", "er", "s"];
const STOP_WORDS = new Set(["the", "of", "a", "to"]);
let seed = 404;

/** @typedef {Map<string, { note: number, count: number }[]>} Index */

/** @param {string[]} items */
function pick(items) {
  seed = (seed * 16807) % 2147483647;
  return items[seed % items.length];
}

/** @param {number} length */
function makeText(length) {
  const fillers = ["the", "of", "a", "to", "The", "A"];
  const words = [];
  for (let i = 0; i < length; i++) {
    let word = pick(PREFIXES) + pick(STEMS);
    if (i % 3 !== 0) word += pick(SUFFIXES);
    if (i % 7 === 0) word = word[0].toUpperCase() + word.slice(1);
    words.push(i % 7 === 6 ? word + "." : word);
    if (i % 4 === 1) words.push(pick(fillers));
  }
  return words.join(" ");
}

/** @param {string} word */
function stem(word) {
  for (const suffix of SUFFIXES) {
    if (word.endsWith(suffix)) return word.slice(0, word.length - suffix.length);
  }
  return word;
}

/** @param {string} text */
function terms(text) {
  return text.toLowerCase().replaceAll(".", "").split(" ").filter((word) => !STOP_WORDS.has(word)).map(stem);
}

/** @param {string[]} notes */
function buildIndex(notes) {
  /** @type {Index} */
  const index = new Map();
  for (let id = 0; id < notes.length; id++) {
    for (const term of terms(notes[id])) {
      let postings = index.get(term);
      if (postings === undefined) index.set(term, (postings = []));
      const last = postings.at(-1);
      if (last !== undefined && last.note === id) last.count++;
      else postings.push({ note: id, count: 1 });
    }
  }
  return index;
}

/** @param {Index} index @param {string} query */
function search(index, query) {
  /** @type {Map<number, number>} */
  const scores = new Map();
  for (const term of terms(query)) {
    const postings = index.get(term) ?? [];
    for (const posting of postings) {
      scores.set(posting.note, (scores.get(posting.note) ?? 0) + Math.floor((posting.count * 1000) / postings.length));
    }
  }
  const hits = [...scores].map(([note, score]) => ({ note, score }));
  hits.sort((a, b) => (a.score === b.score ? a.note - b.note : b.score - a.score));
  return hits.slice(0, 3);
}

let digest = 0, best = "";
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const notes = [];
  for (let i = 0; i < 150; i++) notes.push(makeText(20 + (i % 30)));
  const index = buildIndex(notes);
  for (let i = 0; i < 40; i++) {
    const hits = search(index, makeText(2));
    for (const hit of hits) digest = (digest * 31 + hit.note + hit.score) % 1000003;
    best = hits.map((hit) => `${hit.note}:${hit.score}`).join(" ");
  }
}
console.log(`digest ${digest} last ${best}`);
