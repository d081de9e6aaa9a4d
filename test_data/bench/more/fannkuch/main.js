// Permutations: N times, go through every order of seven pancakes, and count its flips and its cycles.

"use strict";

/** @param {number[]} items @param {number} i @param {number} j */
function swap(items, i, j) {
  const held = items[i];
  items[i] = items[j];
  items[j] = held;
}

class Permutations {
  /** @param {number} size @param {number} offset */
  constructor(size, offset) {
    /** @type {number[]} */
    this.items = [];
    for (let i = 0; i < size; i++) this.items.push((i + offset) % size);
  }

  /** @param {(order: number[]) => void} visit */
  forEach(visit) { this.arrange(this.items.length, visit); }

  /** @param {number} count @param {(order: number[]) => void} visit */
  arrange(count, visit) {
    if (count === 1) {
      visit(this.items);
      return;
    }
    for (let i = 0; i < count; i++) {
      swap(this.items, i, count - 1);
      this.arrange(count - 1, visit);
      swap(this.items, i, count - 1);
    }
  }
}

class Judge {
  /** @param {number} size */
  constructor(size) {
    this.stack = Array(size).fill(0);
    this.seen = Array(size).fill(false);
  }

  /** @param {number[]} order */
  flips(order) {
    const stack = this.stack;
    for (let i = 0; i < order.length; i++) stack[i] = order[i];
    let count = 0;
    while (stack[0] !== 0) {
      for (let low = 0, high = stack[0]; low < high; low++, high--) swap(stack, low, high);
      count++;
    }
    return count;
  }

  /** @param {number[]} order */
  cycles(order) {
    for (let i = 0; i < order.length; i++) this.seen[i] = false;
    let count = 0;
    for (let start = 0; start < order.length; start++) {
      if (this.seen[start]) continue;
      count++;
      for (let at = start; !this.seen[at]; at = order[at]) this.seen[at] = true;
    }
    return count;
  }
}

const judge = new Judge(7);
let most = 0, checksum = 0, orders = 0;
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  new Permutations(7, round).forEach((order) => {
    const flips = judge.flips(order);
    if (flips > most) most = flips;
    checksum += judge.cycles(order) % 2 === 0 ? flips : (orders % 3) - flips;
    orders++;
  });
}
console.log(`orders ${orders} most ${most} checksum ${checksum}`);
