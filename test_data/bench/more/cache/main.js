// A map and a doubly linked list: N requests to a least-recently-used cache of 1,000 pages.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Entry {
  /** @param {string} key @param {number} value */
  constructor(key, value) {
    this.key = key;
    this.value = value;
    /** @type {Entry} */
    this.newer = this;
    /** @type {Entry} */
    this.older = this;
  }

  unlink() {
    this.newer.older = this.older;
    this.older.newer = this.newer;
  }
}

/** @type {Map<string, Entry>} */
const entries = new Map();
const ends = new Entry("", 0);

/** @param {string} key @param {number} fresh */
function fetchPage(key, fresh) {
  let entry = entries.get(key);
  if (entry !== undefined) {
    entry.unlink();
  } else {
    if (entries.size === 1000) {
      const oldest = ends.newer;
      oldest.unlink();
      entries.delete(oldest.key);
    }
    entry = new Entry(key, fresh);
    entries.set(key, entry);
  }
  entry.older = ends.older;
  entry.newer = ends;
  ends.older.newer = entry;
  ends.older = entry;
  return entry.value;
}

let hash = 0;
for (let request = 0, requests = Number(process.argv[2]); request < requests; request++) {
  hash = (hash * 31 + fetchPage(`/pages/${below(1 + below(3000))}`, request)) % 1000003;
}
console.log(`hash ${hash}`);
