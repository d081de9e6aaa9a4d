// A hash table built from boxes: N rounds of putting, finding and removing names, and of iterating.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Entry {
  /** @param {string} key @param {number} value @param {Entry | null} next */
  constructor(key, value, next) {
    this.key = key;
    this.value = value;
    this.next = next;
  }
}

/** @param {number} size @returns {any[]} */
function empty(size) {
  const buckets = [];
  while (buckets.length < size) buckets.push(null);
  return buckets;
}

class Table {
  count = 0;
  buckets = empty(8);

  /** @param {string} key */
  slot(key) {
    let hash = 7;
    for (let i = 0; i < key.length; i++) hash = (hash * 31 + key.charCodeAt(i)) % 1000003;
    return hash % this.buckets.length;
  }

  /** @param {string} key @returns {Entry | null} */
  lookup(key) {
    let entry = this.buckets[this.slot(key)];
    while (entry !== null && entry.key !== key) entry = entry.next;
    return entry;
  }

  /** @param {string} key @param {number} value */
  put(key, value) {
    const entry = this.lookup(key);
    if (entry !== null) {
      entry.value = value;
      return;
    }
    if (this.count >= this.buckets.length) this.grow();
    const slot = this.slot(key);
    this.buckets[slot] = new Entry(key, value, this.buckets[slot]);
    this.count++;
  }

  grow() {
    const next = this.iterator();
    this.buckets = empty(this.buckets.length * 2);
    this.count = 0;
    for (let entry = next(); entry !== null; entry = next()) this.put(entry.key, entry.value);
  }

  iterator() {
    const buckets = this.buckets;
    let index = 0;
    /** @type {Entry | null} */
    let entry = null;
    return () => {
      if (entry !== null) entry = entry.next;
      while (entry === null && index < buckets.length) entry = buckets[index++];
      return entry;
    };
  }
}

let total = 0;
for (let round = Number(process.argv[2]); round > 0; round--) {
  const table = new Table();
  for (let i = 0; i < 6000; i++) {
    const name = `customer-${below(2000)}`;
    table.put(name, (table.lookup(name)?.value ?? 0) + i);
  }
  const next = table.iterator();
  for (let entry = next(); entry !== null; entry = next()) total = (total * 3 + entry.value) % 1000003;
}
console.log(`total ${total}`);
