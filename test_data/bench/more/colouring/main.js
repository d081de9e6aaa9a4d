// Graph colouring: colour N random maps of 300 radio masts, always at the mast with the most colours around it.

"use strict";

const MASTS = 300;

/** @typedef {{ x: number, y: number, neighbours: Mast[], colour: number, blocked: number[], saturation: number }} Mast */

const rng = {
  state: 77,
  /** @param {number} n */
  below(n) {
    this.state = (this.state * 48271) % 2147483647;
    return this.state % n;
  },
};

function buildNetwork() {
  /** @type {Mast[]} */
  const masts = [];
  for (let id = 0; id < MASTS; id++) {
    const x = rng.below(1000);
    const y = rng.below(1000);
    /** @type {Mast} */
    const mast = { x, y, neighbours: [], colour: -1, blocked: [], saturation: 0 };
    for (const other of masts) {
      const dx = other.x - x, dy = other.y - y;
      if (dx * dx + dy * dy < 130 * 130) {
        other.neighbours.push(mast);
        mast.neighbours.push(other);
      }
    }
    masts.push(mast);
  }
  return masts;
}

/** @param {Mast[]} masts */
function mostUrgent(masts) {
  let best = null;
  for (const mast of masts) {
    if (mast.colour >= 0) continue;
    if (best === null || mast.saturation > best.saturation) {
      best = mast;
    } else if (mast.saturation === best.saturation && mast.neighbours.length > best.neighbours.length) {
      best = mast;
    }
  }
  return best;
}

/** @param {Mast} mast */
function paint(mast) {
  let colour = 0;
  while (mast.blocked.includes(colour)) colour++;
  mast.colour = colour;
  for (const other of mast.neighbours) {
    if (!other.blocked.includes(colour)) {
      other.blocked.push(colour);
      other.saturation++;
    }
  }
  return colour;
}

/** @param {Mast[]} masts */
function isProper(masts) {
  return masts.every((mast) => mast.neighbours.every((other) => other.colour !== mast.colour));
}

let colours = 0, links = 0, proper = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const masts = buildNetwork();
  let highest = 0, mast;
  while ((mast = mostUrgent(masts)) !== null) {
    highest = Math.max(highest, paint(mast));
    links += mast.neighbours.length;
  }
  colours += highest + 1;
  if (isProper(masts)) proper++;
}
console.log(`links ${links / 2} colours ${colours} proper ${proper}`);
