// Recursion: N times, move a tower of linked disks between three pegs, and run recursive functions on lists.

"use strict";

class Disk {
  /** @param {number} size */
  constructor(size) {
    this.size = size;
    /** @type {Disk | null} */
    this.below = null;
  }
}

class Towers {
  /** @type {(Disk | null)[]} */
  pegs = [null, null, null];
  moves = 0;

  /** @param {Disk} disk @param {number} peg */
  put(disk, peg) {
    const top = this.pegs[peg];
    if (top !== null && top.size <= disk.size) throw new Error("a large disk on a small one");
    disk.below = top;
    this.pegs[peg] = disk;
  }

  /** @param {number} peg */
  take(peg) {
    const top = this.pegs[peg];
    if (top === null) throw new Error("an empty peg");
    this.pegs[peg] = top.below;
    top.below = null;
    return top;
  }

  /** @param {number} count @param {number} source @param {number} target */
  move(count, source, target) {
    if (count === 0) return;
    const spare = 3 - source - target;
    this.move(count - 1, source, spare);
    this.put(this.take(source), target);
    this.moves++;
    this.move(count - 1, spare, target);
  }
}

/** @typedef {Cell | null} List */

class Cell {
  /** @param {number} head @param {List} tail */
  constructor(head, tail) {
    this.head = head;
    this.tail = tail;
  }
}

/** @param {number} n @returns {List} */
function countdown(n) { return n === 0 ? null : new Cell(n, countdown(n - 1)); }

/** @param {Disk | null} disk @returns {List} */
function sizes(disk) { return disk === null ? null : new Cell(disk.size, sizes(disk.below)); }

/** @param {List} a @param {List} b @returns {List} */
function append(a, b) { return a === null ? b : new Cell(a.head, append(a.tail, b)); }

/** @param {List} list @returns {List} */
function reverse(list) { return list === null ? null : append(reverse(list.tail), new Cell(list.head, null)); }

/** @param {List} list @param {(n: number) => void} action */
function each(list, action) {
  if (list === null) return;
  action(list.head);
  each(list.tail, action);
}

/** @param {List} a @param {List} b @returns {boolean} */
function shorter(a, b) {
  if (b === null) return false;
  return a === null || shorter(a.tail, b.tail);
}

/** Takeuchi's function, with lists for numbers. @param {any} x @param {any} y @param {any} z @returns {List} */
function takeuchi(x, y, z) {
  if (!shorter(y, x)) return z;
  return takeuchi(takeuchi(x.tail, y, z), takeuchi(y.tail, z, x), takeuchi(z.tail, x, y));
}

let moves = 0, digest = 0;
const mix = (/** @type {number} */ n) => { digest = (digest * 17 + n) % 1000003; };
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  const towers = new Towers(), target = 1 + (round % 2);
  each(countdown(13), (size) => towers.put(new Disk(size), 0));
  towers.move(13, 0, target);
  moves += towers.moves;
  each(reverse(append(sizes(towers.pegs[target]), countdown(30))), mix);
  each(takeuchi(countdown(14), countdown(9), countdown(4 + (round % 3))), mix);
}
console.log(`moves ${moves} digest ${digest}`);
