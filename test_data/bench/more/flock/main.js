// Simulation: N steps of a flock of birds, whose positions and speeds are immutable vectors.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Vec {
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  /** @param {Vec} other */
  plus(other) {
    return new Vec(this.x + other.x, this.y + other.y);
  }

  /** @param {Vec} other */
  minus(other) {
    return new Vec(this.x - other.x, this.y - other.y);
  }

  /** @param {number} factor */
  times(factor) {
    return new Vec(this.x * factor, this.y * factor);
  }

  length() {
    return Math.sqrt(this.x * this.x + this.y * this.y);
  }
}

class Bird {
  /** @param {Vec} position */
  constructor(position) {
    this.position = position;
    this.speed = new Vec(0, 0);
  }

  /** @param {Bird[]} flock */
  steer(flock) {
    let centre = new Vec(0, 0);
    let away = new Vec(0, 0);
    let near = 0;
    for (const other of flock) {
      if (other === this) continue;
      const offset = this.position.minus(other.position);
      const distance = offset.length();
      if (distance < 60) {
        centre = centre.plus(other.position);
        near++;
        if (distance < 10) away = away.plus(offset);
      }
    }
    if (near > 0) this.speed = this.speed.plus(centre.times(1 / near).minus(this.position).times(0.01)).plus(away.times(0.05));
    if (this.speed.length() > 3) this.speed = this.speed.times(3 / this.speed.length());
  }
}

/** @type {Bird[]} */
const birds = [];
for (let i = 0; i < 150; i++) birds.push(new Bird(new Vec(below(200), below(200))));
for (let step = Number(process.argv[2]); step > 0; step--) {
  birds.forEach((bird) => bird.steer(birds));
  birds.forEach((bird) => (bird.position = bird.position.plus(bird.speed)));
}
console.log(`spread ${Math.floor(birds.reduce((sum, bird) => sum + bird.position.length(), 0))}`);
