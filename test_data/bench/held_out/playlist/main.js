// Collections: N moves of a run of songs to the front of a list that is a treap.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

/** @typedef {Song | null} Tree */

class Song {
  /** @param {number} song */
  constructor(song) {
    this.song = song;
    this.priority = below(1000000);
    this.size = 1;
    /** @type {Tree} */
    this.left = null;
    /** @type {Tree} */
    this.right = null;
  }

  resized() {
    this.size = sizeOf(this.left) + 1 + sizeOf(this.right);
    return this;
  }
}

/** @param {Tree} node @returns {number} */
function sizeOf(node) { return node === null ? 0 : node.size; }

/** @param {Tree} first @param {Tree} second @returns {Tree} */
function join(first, second) {
  if (first === null) return second;
  if (second === null) return first;
  if (first.priority > second.priority) {
    first.right = join(first.right, second);
    return first.resized();
  }
  second.left = join(first, second.left);
  return second.resized();
}

/** @param {Tree} node @param {number} count @returns {[Tree, Tree]} */
function split(node, count) {
  if (node === null) return [null, null];
  if (sizeOf(node.left) >= count) {
    const parts = split(node.left, count);
    node.left = parts[1];
    return [parts[0], node.resized()];
  }
  const parts = split(node.right, count - sizeOf(node.left) - 1);
  node.right = parts[0];
  return [node.resized(), parts[1]];
}

/** @type {Tree} */
let list = null;
let played = 0;
for (let song = 0; song < 3000; song++) list = join(list, new Song(song));
for (let round = 0; round < rounds; round++) {
  const outer = split(list, below(2900));
  const inner = split(outer[1], 1 + below(100));
  played += /** @type {Song} */ (inner[0]).song;
  list = join(inner[0], join(outer[0], inner[1]));
}
console.log(`played ${played} of ${sizeOf(list)}`);
