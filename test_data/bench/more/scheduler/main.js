// A binary heap with a comparing closure: N jobs, which are maps, run in the order of their deadlines.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {{ id: number, deadline: number, cost: number }} Job */

class Heap {
  /** @param {(a: Job, b: Job) => boolean} before */
  constructor(before) {
    /** @type {any[]} */
    this.items = [];
    this.before = before;
  }

  size() {
    return this.items.length;
  }

  /** @param {number} a @param {number} b */
  swap(a, b) {
    const held = this.items[a];
    this.items[a] = this.items[b];
    this.items[b] = held;
  }

  /** @param {Job} item */
  add(item) {
    this.items.push(item);
    let at = this.size() - 1;
    while (at > 0) {
      const parent = (at - 1) >> 1;
      if (!this.before(this.items[at], this.items[parent])) break;
      this.swap(at, parent);
      at = parent;
    }
  }

  /** @returns {Job} */
  take() {
    this.swap(0, this.size() - 1);
    const first = this.items.pop();
    for (let at = 0; ; ) {
      let best = at;
      const left = 2 * at + 1;
      if (left < this.size() && this.before(this.items[left], this.items[best])) best = left;
      if (left + 1 < this.size() && this.before(this.items[left + 1], this.items[best])) best = left + 1;
      if (best === at) break;
      this.swap(at, best);
      at = best;
    }
    return first;
  }
}

const jobs = new Heap((a, b) => a.deadline < b.deadline || (a.deadline === b.deadline && a.id < b.id));
const count = Number(process.argv[2]);
let clock = 0;
let late = 0;
for (let id = 0; id < count; id++) {
  jobs.add({ id, deadline: clock + below(4000), cost: 1 + below(5) });
  if (jobs.size() > 500) {
    const job = jobs.take();
    clock += job.cost;
    if (clock > job.deadline) late++;
  }
}
console.log(`clock ${clock} late ${late}`);
