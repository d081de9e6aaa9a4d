// Ray tracing: render an N by N picture of shiny spheres, with shadows and reflections.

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
  /** @returns {Vector} */
  unit() { return this.times(1 / Math.sqrt(this.dot(this))); }
}

class Sphere {
  /** @param {Vector} centre @param {number} radius @param {Vector} colour */
  constructor(centre, radius, colour) {
    this.centre = centre;
    this.radius = radius;
    this.colour = colour;
  }

  // How far along the ray the sphere is; negative for a miss.
  /** @param {Vector} origin @param {Vector} direction */
  distance(origin, direction) {
    const offset = this.centre.minus(origin);
    const along = offset.dot(direction);
    const square = along * along - offset.dot(offset) + this.radius * this.radius;
    return square < 0 ? -1 : along - Math.sqrt(square);
  }
}

/** @param {Sphere[]} spheres @param {Vector} point @param {Vector} light */
function inShadow(spheres, point, light) {
  for (const sphere of spheres) {
    if (sphere.distance(point, light) > 0.0001) return true;
  }
  return false;
}

/**
 * @param {Sphere[]} spheres @param {Vector} light @param {Vector} origin @param {Vector} direction
 * @param {number} bounces @returns {Vector}
 */
function trace(spheres, light, origin, direction, bounces) {
  /** @type {Sphere | null} */
  let nearest = null;
  let reach = 1e9;
  for (const sphere of spheres) {
    const distance = sphere.distance(origin, direction);
    if (distance > 0.0001 && distance < reach) {
      nearest = sphere;
      reach = distance;
    }
  }
  if (nearest === null) return new Vector(0.3, 0.5, 0.8).times(0.6 + 0.4 * direction.y);
  const point = origin.plus(direction.times(reach));
  const normal = point.minus(nearest.centre).unit();
  const facing = normal.dot(light);
  const lit = facing > 0 && !inShadow(spheres, point, light);
  const colour = nearest.colour.times(lit ? 0.1 + 0.6 * facing : 0.1);
  if (bounces === 0) return colour;
  const reflected = direction.minus(normal.times(2 * direction.dot(normal)));
  return colour.plus(trace(spheres, light, point, reflected, bounces - 1).times(0.3));
}

const size = Number(process.argv[2]);
/** @param {number} low @param {number} high */
const between = (low, high) => low + ((high - low) * below(1000)) / 1000;
const spheres = [new Sphere(new Vector(0, -1003, 10), 1000, new Vector(0.8, 0.8, 0.8))];
for (let i = 0; i < 15; i++) {
  const centre = new Vector(between(-5, 5), between(-2, 4), between(8, 16));
  const colour = new Vector(between(0.2, 1), between(0.2, 1), between(0.2, 1));
  spheres.push(new Sphere(centre, between(0.5, 1.5), colour));
}
const eye = new Vector(0, 0, 0), light = new Vector(-1, 2, -1).unit();
let brightness = 0, hash = 0;
for (let row = 0; row < size; row++) {
  for (let column = 0; column < size; column++) {
    const direction = new Vector((column + 0.5) / size - 0.5, 0.5 - (row + 0.5) / size, 1).unit();
    const colour = trace(spheres, light, eye, direction, 3);
    const level = Math.floor(colour.x * 255) + Math.floor(colour.y * 255) + Math.floor(colour.z * 255);
    brightness += level;
    hash = (hash * 31 + level) % 1000003;
  }
}
console.log(`brightness ${brightness}\nhash ${hash}`);
