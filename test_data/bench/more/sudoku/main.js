// Sudoku: solve N generated puzzles by backtracking, always at the cell with the fewest candidates.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

// A full grid with its digits shuffled, of which about two cells in five are kept.
function makePuzzle() {
  const digits = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  for (let i = 1; i < 9; i++) {
    const j = below(i + 1);
    [digits[i], digits[j]] = [digits[j], digits[i]];
  }
  const grid = [];
  for (let row = 0; row < 9; row++) {
    const cells = [];
    for (let column = 0; column < 9; column++) {
      cells.push(below(5) < 2 ? digits[(row * 3 + Math.floor(row / 3) + column) % 9] : 0);
    }
    grid.push(cells);
  }
  return grid;
}

class Solver {
  /** @param {number[][]} grid */
  constructor(grid) {
    this.grid = grid;
    this.steps = 0;
  }

  /** @param {number} row @param {number} column @returns {number[]} */
  candidates(row, column) {
    const used = [false, false, false, false, false, false, false, false, false, false];
    for (let i = 0; i < 9; i++) {
      used[this.grid[row][i]] = true;
      used[this.grid[i][column]] = true;
    }
    const top = row - (row % 3), left = column - (column % 3);
    for (let r = top; r < top + 3; r++) {
      for (let c = left; c < left + 3; c++) used[this.grid[r][c]] = true;
    }
    const digits = [];
    for (let digit = 1; digit <= 9; digit++) {
      if (!used[digit]) digits.push(digit);
    }
    return digits;
  }

  /** @returns {boolean} */
  solve() {
    /** @type {number[] | null} */
    let best = null;
    let bestRow = 0, bestColumn = 0;
    for (let row = 0; row < 9; row++) {
      for (let column = 0; column < 9; column++) {
        if (this.grid[row][column] === 0) {
          const digits = this.candidates(row, column);
          if (digits.length === 0) return false;
          if (best === null || digits.length < best.length) {
            best = digits;
            bestRow = row;
            bestColumn = column;
          }
        }
      }
    }
    if (best === null) return true;
    for (const digit of best) {
      this.steps++;
      this.grid[bestRow][bestColumn] = digit;
      if (this.solve()) return true;
    }
    this.grid[bestRow][bestColumn] = 0;
    return false;
  }
}

let solved = 0, steps = 0, hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const solver = new Solver(makePuzzle());
  if (solver.solve()) solved++;
  steps += solver.steps;
  for (const cells of solver.grid) {
    for (const digit of cells) hash = (hash * 31 + digit) % 1000003;
  }
}
console.log(`solved ${solved}\nsteps ${steps}\nhash ${hash}`);
