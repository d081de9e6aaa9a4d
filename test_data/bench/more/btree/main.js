// A sorted map built from boxes and closures: N times, file 3,000 bookings in a B+ tree and query ranges of it.

"use strict";

const FANOUT = 16;

/** @typedef {(a: Slot, b: Slot) => number} Compare */
/** @typedef {(old: number | null) => number} Change */
/** @typedef {(separator: Slot, page: Page) => void} OnSplit */

/** The number of keys that do not come after `key`. @param {Slot[]} keys @param {Slot} key @param {Compare} compare */
function rank(keys, key, compare) {
  let low = 0, high = keys.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compare(keys[middle], key) <= 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

class Page {
  /** @param {Slot[]} keys @param {any[]} items */
  constructor(keys, items) {
    this.keys = keys;
    this.items = items;
  }
}

class Leaf extends Page {
  /** @type {Leaf | null} */
  next = null;

  leafFor() { return this; }

  /** @param {Slot} key @param {Change} change @param {Compare} compare @param {OnSplit} onSplit */
  update(key, change, compare, onSplit) {
    const at = rank(this.keys, key, compare);
    if (at > 0 && compare(this.keys[at - 1], key) === 0) {
      this.items[at - 1] = change(this.items[at - 1]);
      return;
    }
    this.keys.splice(at, 0, key);
    this.items.splice(at, 0, change(null));
    if (this.keys.length < FANOUT) return;
    const half = FANOUT / 2;
    const right = new Leaf(this.keys.slice(half), this.items.slice(half));
    this.keys = this.keys.slice(0, half);
    this.items = this.items.slice(0, half);
    right.next = this.next;
    this.next = right;
    onSplit(right.keys[0], right);
  }
}

class Branch extends Page {
  /** @param {Slot} key @param {Compare} compare @returns {Leaf} */
  leafFor(key, compare) { return this.items[rank(this.keys, key, compare)].leafFor(key, compare); }

  /** @param {Slot} key @param {Change} change @param {Compare} compare @param {OnSplit} onSplit */
  update(key, change, compare, onSplit) {
    const at = rank(this.keys, key, compare);
    this.items[at].update(key, change, compare, (/** @type {Slot} */ separator, /** @type {Page} */ page) => {
      this.keys.splice(at, 0, separator);
      this.items.splice(at + 1, 0, page);
    });
    if (this.keys.length < FANOUT) return;
    const half = FANOUT / 2;
    const separator = this.keys[half];
    const right = new Branch(this.keys.slice(half + 1), this.items.slice(half + 1));
    this.keys = this.keys.slice(0, half);
    this.items = this.items.slice(0, half + 1);
    onSplit(separator, right);
  }
}

class SortedMap {
  /** @param {Compare} compare */
  constructor(compare) {
    /** @type {Leaf | Branch} */
    this.root = new Leaf([], []);
    this.height = 1;
    this.compare = compare;
  }

  /** @param {Slot} key @param {Change} change */
  update(key, change) {
    this.root.update(key, change, this.compare, (separator, page) => {
      this.root = new Branch([separator], [this.root, page]);
      this.height++;
    });
  }

  /**
   * Visits the entries after `key` for as long as the visitor gives true.
   * @param {Slot} key @param {(key: Slot, item: number) => boolean} visitor
   */
  scanAfter(key, visitor) {
    /** @type {Leaf | null} */
    let leaf = this.root.leafFor(key, this.compare);
    let start = rank(leaf.keys, key, this.compare);
    while (leaf !== null) {
      for (let i = start; i < leaf.keys.length; i++) {
        if (!visitor(leaf.keys[i], leaf.items[i])) return;
      }
      leaf = leaf.next;
      start = 0;
    }
  }
}

class Slot {
  /** @param {number} room @param {number} day */
  constructor(room, day) {
    this.room = room;
    this.day = day;
  }
}

let seed = 606;
const random = (/** @type {number} */ limit) => {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
};
let heights = 0, days = 0, guests = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const bookings = new SortedMap((a, b) => (a.room === b.room ? a.day - b.day : a.room - b.room));
  for (let i = 0; i < 3000; i++) {
    const party = 1 + random(4);
    bookings.update(new Slot(random(20), random(365)), (booked) => (booked ?? 0) + party);
  }
  for (let i = 0; i < 500; i++) {
    const start = new Slot(random(20), random(365));
    bookings.scanAfter(start, (slot, booked) => {
      if (slot.room !== start.room || slot.day > start.day + 60) return false;
      days++;
      guests += booked;
      return true;
    });
  }
  heights += bookings.height;
}
console.log(`heights ${heights} days ${days} guests ${guests}`);
