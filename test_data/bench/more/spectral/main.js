// Linear algebra: find the spectral norm of N matrices twice, from a formula and from a product of stored rows.

"use strict";

const SIZE = 48;

/** @typedef {(i: number, j: number) => number} Formula */

class Matrix {
  /** @param {number} size */
  constructor(size) {
    this.size = size;
    /** @type {number[][]} */
    this.rows = [];
    for (let i = 0; i < size; i++) this.rows.push(Array(size).fill(0));
  }

  /** @param {Formula} entry */
  fill(entry) {
    for (let i = 0; i < this.size; i++) {
      for (let j = 0; j < this.size; j++) this.rows[i][j] = entry(i, j);
    }
    return this;
  }

  /** @param {Matrix} other */
  times(other) {
    const product = new Matrix(this.size);
    for (let i = 0; i < this.size; i++) {
      const row = product.rows[i];
      for (let k = 0; k < this.size; k++) {
        const factor = this.rows[i][k], source = other.rows[k];
        for (let j = 0; j < this.size; j++) row[j] += factor * source[j];
      }
    }
    return product;
  }

  /** @param {number[]} vector */
  apply(vector) { return this.rows.map((row) => dot(row, vector)); }
}

/** @param {number[]} a @param {number[]} b */
function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

/** @param {Formula} entry @param {number[]} vector @returns {number[]} */
function applyFormula(entry, vector) {
  const result = Array(SIZE).fill(0);
  for (let i = 0; i < SIZE; i++) {
    for (let j = 0; j < SIZE; j++) result[i] += entry(i, j) * vector[j];
  }
  return result;
}

/**
 * The power method. `step` multiplies a vector by the matrix and then by its transpose.
 * @param {(v: number[]) => number[]} step
 */
function norm(step) {
  let u = Array(SIZE).fill(1), v = u;
  for (let i = 0; i < 12; i++) {
    v = u;
    u = step(v);
  }
  return Math.sqrt(dot(u, v) / dot(v, v));
}

let byFormula = 0, byProduct = 0;
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  const shift = 1 + (round % 5);
  /** @type {Formula} */
  const entry = (i, j) => 1 / (((i + j) * (i + j + 1)) / 2 + i + shift);
  /** @type {Formula} */
  const transposed = (i, j) => entry(j, i);
  byFormula += norm((v) => applyFormula(transposed, applyFormula(entry, v)));
  const gram = new Matrix(SIZE).fill(transposed).times(new Matrix(SIZE).fill(entry));
  byProduct += norm((v) => gram.apply(v));
}
console.log(`formula ${byFormula.toFixed(7)} product ${byProduct.toFixed(7)}`);
