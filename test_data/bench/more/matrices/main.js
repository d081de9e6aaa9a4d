// Numeric kernels: N times, multiply two matrices of rows, and solve a system by elimination.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Matrix {
  /** @param {number} size */
  constructor(size) {
    this.size = size;
    /** @type {any[]} */
    this.rows = [];
    for (let i = 0; i < size; i++) {
      const row = [];
      for (let j = 0; j < size; j++) row.push(0);
      this.rows.push(row);
    }
  }

  /** @param {number} i @param {number} j @returns {number} */
  at(i, j) {
    return this.rows[i][j];
  }

  /** @param {number} i @param {number} j @param {number} value */
  put(i, j, value) {
    this.rows[i][j] = value;
  }

  /** @param {Matrix} other */
  times(other) {
    const product = new Matrix(this.size);
    for (let i = 0; i < this.size; i++) {
      for (let j = 0; j < this.size; j++) {
        let sum = 0;
        for (let k = 0; k < this.size; k++) sum += this.at(i, k) * other.at(k, j);
        product.put(i, j, sum);
      }
    }
    return product;
  }

  /** @returns {number} */
  eliminate() {
    const rows = this.rows;
    for (let column = 0; column < this.size; column++) {
      for (let i = column + 1; i < this.size; i++) {
        const factor = rows[i][column] / rows[column][column];
        for (let j = column; j < this.size; j++) rows[i][j] -= factor * rows[column][j];
      }
    }
    return rows[this.size - 1][this.size - 1];
  }
}

function filled() {
  const matrix = new Matrix(60);
  for (let i = 0; i < 60; i++) {
    for (let j = 0; j < 60; j++) matrix.put(i, j, below(100) / 100 + (i === j ? 60 : 0));
  }
  return matrix;
}

let total = 0;
for (let round = Number(process.argv[2]); round > 0; round--) total += filled().times(filled()).eliminate();
console.log(`total ${Math.floor(total)}`);
