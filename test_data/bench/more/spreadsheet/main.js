// Reactive cells: make N edits to a sheet of 400 formulas, and read some results after each.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

class Cell {
  /** @param {() => number} formula */
  constructor(formula) {
    this.formula = formula;
    this.value = 0;
    this.stale = true;
    /** @type {Cell[]} */
    this.readers = [];
  }

  read() {
    if (this.stale) {
      this.value = this.formula();
      this.stale = false;
    }
    return this.value;
  }

  invalidate() {
    if (this.stale) return;
    this.stale = true;
    this.readers.forEach((reader) => reader.invalidate());
  }

  /** @param {number} number */
  enter(number) {
    this.formula = () => number;
    this.invalidate();
  }
}

/** @param {number} kind @param {Cell[]} inputs */
function formulaOf(kind, inputs) {
  switch (kind) {
    case 0: return () => inputs.reduce((sum, cell) => sum + cell.read(), 0) % 10007;
    case 1: return () => (inputs[0].read() * inputs[1].read()) % 10007;
    case 2: return () => (inputs[0].read() > 5000 ? inputs[1].read() : inputs[2].read());
    default: return () => inputs.filter((cell) => cell.read() % 2 === 0).length * 1000;
  }
}

/** @type {Cell[]} */
const cells = [];
for (let i = 0; i < 40; i++) cells.push(new Cell(() => i));
for (let i = 40; i < 440; i++) {
  const inputs = [cells[below(i)], cells[below(i)], cells[below(i)]];
  const cell = new Cell(formulaOf(below(4), inputs));
  for (const input of inputs) input.readers.push(cell);
  cells.push(cell);
}
let total = 0;
for (let edit = 0; edit < rounds; edit++) {
  cells[below(40)].enter(below(10007));
  for (let i = 0; i < 20; i++) total += cells[340 + below(100)].read();
}
console.log(`total ${total}`);
