// Symbols: N pairs of random types are unified, with an occurs check.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const BASE = 0, VARIABLE = 1, LIST = 2, ARROW = 3;

class Type {
  /** @param {number} kind @param {number} id @param {any} first @param {any} second */
  constructor(kind, id, first, second) {
    this.kind = kind;
    this.id = id;
    /** @type {Type} */
    this.first = first;
    /** @type {Type} */
    this.second = second;
  }
}

/** @typedef {(Type | null)[]} Bound */

/** @param {number} depth @returns {Type} */
function random(depth) {
  const choice = depth === 0 ? below(4) : 3 + below(12);
  if (choice === 0) return new Type(BASE, below(2), null, null);
  if (choice < 4) return new Type(VARIABLE, below(64), null, null);
  if (choice === 4) return new Type(LIST, 0, random(depth - 1), null);
  return new Type(ARROW, 0, random(depth - 1), random(depth - 1));
}

/** @param {Type} term @param {Bound} bound @returns {Type} */
function resolve(term, bound) {
  const target = term.kind === VARIABLE ? bound[term.id] : null;
  return target === null ? term : resolve(target, bound);
}

/** @param {number} id @param {Type} term @param {Bound} bound @returns {boolean} */
function occurs(id, term, bound) {
  const type = resolve(term, bound);
  switch (type.kind) {
    case BASE: return false;
    case VARIABLE: return type.id === id;
    case LIST: return occurs(id, type.first, bound);
    default: return occurs(id, type.first, bound) || occurs(id, type.second, bound);
  }
}

/** @param {number} id @param {Type} term @param {Bound} bound */
function bind(id, term, bound) {
  if (occurs(id, term, bound)) return 1;
  bound[id] = term;
  return 0;
}

/** @param {Type} left @param {Type} right @param {Bound} bound @returns {number} */
function unify(left, right, bound) {
  const a = resolve(left, bound), b = resolve(right, bound);
  if (a.kind === VARIABLE) return b.kind === VARIABLE && b.id === a.id ? 0 : bind(a.id, b, bound);
  if (b.kind === VARIABLE) return bind(b.id, a, bound);
  if (a.kind !== b.kind) return 1;
  if (a.kind === BASE) return a.id === b.id ? 0 : 1;
  if (a.kind === LIST) return unify(a.first, b.first, bound);
  return unify(a.first, b.first, bound) + unify(a.second, b.second, bound);
}

let clashes = 0;
for (let round = 0; round < rounds; round++) clashes += unify(random(5), random(5), Array(64).fill(null));
console.log(`clashes ${clashes}`);
