// Simulation: N frames of a cloth of 24 by 24 knots, which hangs in a gusty wind above a floor.

"use strict";

class Knot {
  /** @param {number} x @param {number} y @param {boolean} pinned */
  constructor(x, y, pinned) {
    this.x = x;
    this.y = y;
    this.z = 0;
    this.oldX = x;
    this.oldY = y;
    this.oldZ = 0;
    this.pinned = pinned;
  }

  /** @param {number} dx @param {number} dy @param {number} dz */
  shift(dx, dy, dz) {
    if (this.pinned) return;
    this.x += dx;
    this.y += dy;
    this.z += dz;
  }

  /** @param {number} wind */
  advance(wind) {
    const dx = (this.x - this.oldX) * 0.98;
    const dy = (this.y - this.oldY) * 0.98;
    const dz = (this.z - this.oldZ) * 0.98;
    this.oldX = this.x;
    this.oldY = this.y;
    this.oldZ = this.z;
    this.shift(dx, dy - 0.01, dz + wind);
    if (this.y < -24) this.y = -24;
  }
}

class Thread {
  /** @param {Knot} a @param {Knot} b */
  constructor(a, b) {
    this.a = a;
    this.b = b;
    this.rest = 1;
  }

  /** Pulls the ends together, and gives the length that it had. */
  relax() {
    const dx = this.b.x - this.a.x;
    const dy = this.b.y - this.a.y;
    const dz = this.b.z - this.a.z;
    const length = Math.sqrt(dx * dx + dy * dy + dz * dz);
    if (length > this.rest) {
      const pull = ((length - this.rest) / length) * 0.5;
      this.a.shift(dx * pull, dy * pull, dz * pull);
      this.b.shift(-dx * pull, -dy * pull, -dz * pull);
    }
    return length;
  }
}

class Cloth {
  /** @param {number} side */
  constructor(side) {
    /** @type {Knot[]} */
    this.knots = [];
    /** @type {Thread[]} */
    this.threads = [];
    this.longest = 0;
    for (let row = 0; row < side; row++) {
      for (let column = 0; column < side; column++) {
        const knot = new Knot(column, -row, row === 0 && column % 4 === 0);
        const index = this.knots.length;
        if (column > 0) this.threads.push(new Thread(this.knots[index - 1], knot));
        if (row > 0) this.threads.push(new Thread(this.knots[index - side], knot));
        this.knots.push(knot);
      }
    }
  }

  /** @param {number} wind */
  step(wind) {
    for (const knot of this.knots) knot.advance(wind);
    for (let pass = 0; pass < 4; pass++) {
      for (const thread of this.threads) this.longest = Math.max(this.longest, thread.relax());
    }
  }
}

const cloth = new Cloth(24);
for (let frame = 0, frames = Number(process.argv[2]); frame < frames; frame++) {
  cloth.step((Math.abs((frame % 200) - 100) - 40) * 0.0001);
}
let height = 0, depth = 0;
for (const knot of cloth.knots) {
  height += knot.y;
  depth += knot.z;
}
console.log(`height ${height.toFixed(4)} depth ${depth.toFixed(4)} longest ${cloth.longest.toFixed(4)}`);
