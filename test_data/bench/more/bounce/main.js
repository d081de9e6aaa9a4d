// Bouncing balls: N times, throw 100 balls into a box and count how often they hit its walls in 50 steps.

"use strict";

class Random {
  /** @param {number} seed */
  constructor(seed) { this.seed = seed; }

  /** @param {number} limit */
  next(limit) {
    this.seed = (this.seed * 4093 + 377) % 65521;
    return this.seed % limit;
  }
}

class Vector {
  /** @param {number} capacity */
  constructor(capacity) {
    this.storage = Array(capacity).fill(null);
    this.size = 0;
  }

  /** @param {Ball} item */
  append(item) {
    if (this.size === this.storage.length) {
      this.storage = this.storage.concat(Array(this.size).fill(null));
    }
    this.storage[this.size++] = item;
  }

  /** @param {(item: Ball) => void} action */
  forEach(action) {
    for (let i = 0; i < this.size; i++) action(this.storage[i]);
  }
}

class Ball {
  /** @param {Random} random */
  constructor(random) {
    this.x = random.next(640);
    this.y = random.next(480);
    this.dx = random.next(201) - 100;
    this.dy = random.next(201) - 100;
  }

  /** @param {number} width @param {number} height */
  step(width, height) {
    let hit = false;
    this.x += this.dx;
    this.y += this.dy;
    if (this.x < 0) {
      this.x = -this.x;
      this.dx = Math.abs(this.dx);
      hit = true;
    } else if (this.x > width) {
      this.x = 2 * width - this.x;
      this.dx = -Math.abs(this.dx);
      hit = true;
    }
    if (this.y < 0) {
      this.y = -this.y;
      this.dy = Math.abs(this.dy);
      hit = true;
    } else if (this.y > height) {
      this.y = 2 * height - this.y;
      this.dy = -Math.abs(this.dy);
      hit = true;
    }
    return hit;
  }
}

/** @param {number} count @param {() => void} action */
function timesRepeat(count, action) {
  for (let i = 0; i < count; i++) action();
}

const random = new Random(2024);
let hits = 0;
let places = 0;
timesRepeat(Number(process.argv[2]), () => {
  const balls = new Vector(16);
  timesRepeat(100, () => balls.append(new Ball(random)));
  timesRepeat(50, () => {
    balls.forEach((ball) => {
      if (ball.step(640, 480)) hits++;
    });
  });
  balls.forEach((ball) => { places = (places + ball.x * 3 + ball.y) % 1000003; });
});
console.log(`hits ${hits} places ${places}`);
