// Allocation: build N trees of arrays with empty slots at their leaves, and keep the last four alive.

"use strict";

/** @typedef {any[] | null} Tree */

const dice = {
  state: 9,

  /** @param {number} sides */
  roll(sides) {
    this.state = (this.state * 4093 + 377) % 65521;
    return (this.state % sides) + 1;
  },
};

/** @param {number} size @returns {Tree[]} */
function ofSize(size) {
  return Array(size).fill(null);
}

/** @param {Tree[]} array @param {() => Tree} supplier */
function fillWith(array, supplier) {
  for (let i = 0; i < array.length; i++) {
    array[i] = supplier();
  }
  return array;
}

class Forest {
  constructor() {
    this.kept = ofSize(4);
    this.allocated = 0;
  }

  /** @param {number} depth @returns {Tree} */
  grow(depth) {
    this.allocated++;
    if (depth === 0) {
      return ofSize(dice.roll(10));
    }
    return fillWith(ofSize(4), () => this.grow(depth - 1));
  }

  /** @param {Tree} tree */
  emptySlots(tree) {
    if (tree === null) {
      return 1;
    }
    let count = 0;
    for (let i = 0; i < tree.length; i++) {
      count += this.emptySlots(tree[i]);
    }
    return count;
  }
}

const rounds = Number(process.argv[2]);
const forest = new Forest();
let slots = 0;
for (let round = 0; round < rounds; round++) {
  forest.kept[round % 4] = forest.grow(6);
  if (round % 8 === 0) {
    slots += forest.emptySlots(forest.kept[0]);
  }
}
console.log(`arrays ${forest.allocated} sampled ${slots} kept ${forest.emptySlots(forest.kept)}`);
