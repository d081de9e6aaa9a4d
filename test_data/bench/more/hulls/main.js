// Geometry: N times, peel 1,500 points into nested convex hulls, and add up their areas.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

class Point {
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.x = x;
    this.y = y;
    this.used = false;
  }

  /** @param {Point} other */
  minus(other) { return new Point(this.x - other.x, this.y - other.y); }
  /** @param {Point} other */
  cross(other) { return this.x * other.y - this.y * other.x; }
}

/** @param {Point[]} points */
function chain(points) {
  /** @type {Point[]} */
  const hull = [];
  for (const point of points) {
    while (hull.length >= 2) {
      const base = hull[hull.length - 2];
      if (hull[hull.length - 1].minus(base).cross(point.minus(base)) > 0) break;
      hull.pop();
    }
    hull.push(point);
  }
  hull.pop();
  return hull;
}

/** @param {Point[]} polygon */
function area(polygon) {
  let twice = 0;
  for (let i = 0; i < polygon.length; i++) twice += polygon[i].cross(polygon[(i + 1) % polygon.length]);
  return twice / 2;
}

let layers = 0, total = 0;
for (let round = 0; round < rounds; round++) {
  let points = [];
  for (let i = 0; i < 1500; i++) points.push(new Point(below(100000) / 64 + i / 131072, below(100000) / 64));
  points.sort((a, b) => a.x - b.x);
  while (points.length >= 3) {
    const lower = chain(points);
    points.reverse();
    const hull = lower.concat(chain(points));
    for (const point of hull) point.used = true;
    points = points.filter((point) => !point.used);
    total += area(hull);
    layers++;
  }
}
console.log(`layers ${layers} area ${Math.floor(total)}`);
