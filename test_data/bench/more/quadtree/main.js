// Maps and games: N times, put 2,000 places into a quadtree, and visit those near 600 others.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

/** @typedef {{ x: number, y: number, people: number }} Place */

class Quad {
  /** @param {number} left @param {number} top @param {number} size */
  constructor(left, top, size) {
    this.left = left;
    this.top = top;
    this.size = size;
    /** @type {Place[]} */
    this.places = [];
    /** @type {Quad[] | null} */
    this.children = null;
  }

  /** @param {Place} place */
  insert(place) {
    if (this.children !== null) {
      const half = this.size / 2;
      this.children[(place.x >= this.left + half ? 1 : 0) + (place.y >= this.top + half ? 2 : 0)].insert(place);
      return;
    }
    this.places.push(place);
    if (this.places.length > 6 && this.size > 1) this.split();
  }

  split() {
    const half = this.size / 2, places = this.places;
    this.places = [];
    this.children = [0, 1, 2, 3].map((i) => new Quad(this.left + (i % 2) * half, this.top + (i >> 1) * half, half));
    for (const place of places) this.insert(place);
  }

  /** @param {number} x @param {number} y @param {number} radius @param {(place: Place) => void} visit */
  near(x, y, radius, visit) {
    if (x + radius < this.left || x - radius > this.left + this.size) return;
    if (y + radius < this.top || y - radius > this.top + this.size) return;
    for (const place of this.places) {
      const dx = place.x - x, dy = place.y - y;
      if (dx * dx + dy * dy <= radius * radius) visit(place);
    }
    if (this.children !== null) for (const child of this.children) child.near(x, y, radius, visit);
  }
}

const coordinate = () => below(102400) / 100;

let found = 0, people = 0;
for (let round = 0; round < rounds; round++) {
  const root = new Quad(0, 0, 1024);
  for (let i = 0; i < 2000; i++) root.insert({ x: coordinate(), y: coordinate(), people: below(900) });
  for (let i = 0; i < 600; i++) {
    root.near(coordinate(), coordinate(), 50, (place) => {
      found++;
      people += place.people;
    });
  }
}
console.log(`found ${found} people ${people}`);
