// Search: N round trips through random towns are shortened by reversing their parts.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const TOWNS = 120;

class Town {
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  /** @param {Town} other */
  distanceTo(other) {
    const dx = this.x - other.x, dy = this.y - other.y;
    return Math.sqrt(dx * dx + dy * dy);
  }
}

/** @param {Town[]} tour @param {number} first @param {number} last */
function reverse(tour, first, last) {
  for (; first < last; first++, last--) {
    const town = tour[first];
    tour[first] = tour[last];
    tour[last] = town;
  }
}

/** @param {Town[]} tour */
function improve(tour) {
  let isShorter = false;
  for (let i = 1; i < TOWNS - 1; i++) {
    for (let j = i + 1; j < TOWNS; j++) {
      const before = tour[i - 1], after = tour[(j + 1) % TOWNS];
      const now = before.distanceTo(tour[i]) + tour[j].distanceTo(after);
      if (before.distanceTo(tour[j]) + tour[i].distanceTo(after) < now - 0.000001) {
        reverse(tour, i, j);
        isShorter = true;
      }
    }
  }
  return isShorter;
}

let distance = 0, passes = 0;
for (let round = 0; round < rounds; round++) {
  const tour = [];
  for (let i = 0; i < TOWNS; i++) tour.push(new Town(below(10000) / 10, below(10000) / 10));
  while (improve(tour)) passes++;
  for (let i = 0; i < TOWNS; i++) distance += tour[i].distanceTo(tour[(i + 1) % TOWNS]);
}
console.log(`length ${Math.floor(distance)} passes ${passes}`);
