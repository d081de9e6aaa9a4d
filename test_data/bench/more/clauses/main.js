// Logic: decide N random formulas of 40 variables, by unit propagation and backtracking.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const VARIABLES = 40;

class Solver {
  /** @param {number[][]} clauses */
  constructor(clauses) {
    this.clauses = clauses;
    this.values = Array(VARIABLES + 1).fill(0);
    /** @type {number[]} */
    this.trail = [];
    this.decisions = 0;
  }

  /** @param {number} literal */
  truthOf(literal) { return literal > 0 ? this.values[literal] : 0 - this.values[-literal]; }

  /** @param {number} literal */
  assign(literal) {
    this.values[Math.abs(literal)] = literal > 0 ? 1 : -1;
    this.trail.push(Math.abs(literal));
  }

  propagate() {
    for (;;) {
      let changed = false, choice = 0;
      for (const clause of this.clauses) {
        let open = 0, last = 0, holds = false;
        for (const literal of clause) {
          const value = this.truthOf(literal);
          if (value > 0) {
            holds = true;
            break;
          }
          if (value === 0) {
            open++;
            last = literal;
          }
        }
        if (holds) continue;
        if (open === 0) return null;
        if (open === 1) {
          this.assign(last);
          changed = true;
        } else if (open === 2 || choice === 0) {
          choice = last;
        }
      }
      if (!changed) return choice;
    }
  }

  solve() {
    const choice = this.propagate();
    if (choice === null) return false;
    if (choice === 0) return true;
    const mark = this.trail.length;
    for (const literal of [choice, -choice]) {
      this.decisions++;
      this.assign(literal);
      if (this.solve()) return true;
      while (this.trail.length > mark) this.values[this.trail.pop() ?? 0] = 0;
    }
    return false;
  }
}

const randomLiteral = () => (below(VARIABLES) + 1) * (below(2) * 2 - 1);

let satisfiable = 0, decisions = 0;
for (let round = 0; round < rounds; round++) {
  const clauses = [];
  for (let i = 0; i < 170; i++) clauses.push([randomLiteral(), randomLiteral(), randomLiteral()]);
  const solver = new Solver(clauses);
  if (solver.solve()) satisfiable++;
  decisions += solver.decisions;
}
console.log(`satisfiable ${satisfiable} decisions ${decisions}`);
