// Short-lived objects of Floats: trace an N by N picture of mirrored spheres.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Vector {
  /** @param {number} x @param {number} y @param {number} z */
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
  /** @param {Vector} other */
  plus(other) { return new Vector(this.x + other.x, this.y + other.y, this.z + other.z); }
  /** @param {Vector} other */
  minus(other) { return new Vector(this.x - other.x, this.y - other.y, this.z - other.z); }
  /** @param {number} factor */
  times(factor) { return new Vector(this.x * factor, this.y * factor, this.z * factor); }
  /** @param {Vector} other */
  dot(other) { return this.x * other.x + this.y * other.y + this.z * other.z; }
  unit() { return this.times(1 / Math.sqrt(this.dot(this))); }
}

class Sphere {
  /** @param {Vector} centre @param {number} radius */
  constructor(centre, radius) {
    this.centre = centre;
    this.radius = radius;
  }
  /** @param {Vector} origin @param {Vector} direction */
  hit(origin, direction) {
    const offset = this.centre.minus(origin);
    const along = offset.dot(direction);
    const square = along * along - offset.dot(offset) + this.radius * this.radius;
    return square < 0 ? -1 : along - Math.sqrt(square);
  }
}

/** @type {(spheres: Sphere[], origin: Vector, direction: Vector, depth: number) => number} */
function shade(spheres, origin, direction, depth) {
  let nearest = null;
  let least = 1000000;
  for (let i = 0; i < spheres.length; i++) {
    const distance = spheres[i].hit(origin, direction);
    if (distance > 0.001 && distance < least) {
      least = distance;
      nearest = spheres[i];
    }
  }
  if (nearest === null) return 0.5 + direction.y * 0.5;
  const point = origin.plus(direction.times(least));
  const normal = point.minus(nearest.centre).unit();
  const light = Math.abs(normal.y) * 0.3;
  if (depth === 0) return light;
  const mirrored = direction.minus(normal.times(2 * direction.dot(normal)));
  return light + 0.7 * shade(spheres, point, mirrored, depth - 1);
}

const spheres = [];
while (spheres.length < 24) {
  const centre = new Vector(below(13) - 6, below(13) - 6, below(9) + 10);
  spheres.push(new Sphere(centre, 0.75 + below(5) * 0.25));
}
const size = Number(process.argv[2]);
const eye = new Vector(0, 0, 0);
let hash = 0;
for (let pixel = 0; pixel < size * size; pixel++) {
  const across = (pixel % size) / size - 0.5;
  const down = Math.floor(pixel / size) / size - 0.5;
  const light = shade(spheres, eye, new Vector(across, down, 1).unit(), 4);
  hash = (hash * 31 + Math.floor(light * 255)) % 1000003;
}
console.log(`hash ${hash}`);
