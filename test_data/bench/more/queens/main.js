// Backtracking: N times, count the ways to place nine queens with one square forbidden.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Board {
  /** @param {number} size @param {number} forbidden */
  constructor(size, forbidden) {
    this.size = size;
    this.forbidden = forbidden;
    /** @type {number[]} */
    this.placed = [];
  }

  /** @param {number} column */
  isSafe(column) {
    const row = this.placed.length;
    if (row * this.size + column === this.forbidden) return false;
    for (let earlier = 0; earlier < row; earlier++) {
      const other = this.placed[earlier];
      if (other === column || Math.abs(other - column) === row - earlier) return false;
    }
    return true;
  }

  solutions() {
    if (this.placed.length === this.size) return 1;
    let count = 0;
    for (let column = 0; column < this.size; column++) {
      if (this.isSafe(column)) {
        this.placed.push(column);
        count += this.solutions();
        this.placed.pop();
      }
    }
    return count;
  }
}

let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  hash = (hash * 31 + new Board(9, below(81)).solutions()) % 1000003;
}
console.log(`hash ${hash}`);
