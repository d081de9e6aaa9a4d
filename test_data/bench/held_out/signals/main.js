// Closures: N changes spread through layers of values that observe each other.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

class Signal {
  value = 0;
  /** @type {((value: number) => void)[]} */
  observers = [];

  /** @param {number} value */
  assign(value) {
    if (value === this.value) return;
    this.value = value;
    for (const observer of this.observers) observer(value);
  }

  /** @param {(value: number) => number} change */
  mapped(change) {
    const result = new Signal();
    this.observers.push((value) => result.assign(change(value)));
    return result;
  }

  /** @param {Signal} other @param {(a: number, b: number) => number} merge */
  combined(other, merge) {
    const result = new Signal();
    this.observers.push((value) => result.assign(merge(value, other.value)));
    other.observers.push((value) => result.assign(merge(this.value, value)));
    return result;
  }
}

/** @param {Signal[]} layer */
function derive(layer) {
  const source = layer[below(16)], style = below(4), step = 2 + below(5);
  if (style === 0) return source.mapped((value) => (value / step) | 0);
  if (style === 1) return source.mapped((value) => (value * step + 1) % 1000);
  if (style === 2) return source.combined(layer[below(16)], (a, b) => Math.max(a, b));
  return source.combined(layer[below(16)], (a, b) => (a + b) % 1000);
}

const inputs = Array.from({ length: 16 }, () => new Signal());
let layer = inputs, changes = 0, sum = 0;
for (let depth = 0; depth < 6; depth++) layer = layer.map(() => derive(layer));
for (const output of layer) {
  output.observers.push((value) => {
    changes++;
    sum = (sum + value) % 1000003;
  });
}
for (let round = 0; round < rounds; round++) inputs[below(16)].assign(below(1000));
console.log(`changes ${changes} sum ${sum}`);
