// Machine learning: train a small network for N epochs to tell points in a ring from those outside it.

"use strict";

let seed = 31337;

function uniform() {
  seed = (seed * 48271) % 2147483647;
  return (seed / 2147483647) * 2 - 1;
}

/** @template T @param {number} size @param {() => T} make */
function vector(size, make) {
  const values = [];
  for (let i = 0; i < size; i++) values.push(make());
  return values;
}

/** @param {number[]} a @param {number[]} b */
function dot(a, b) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

class Dense {
  /** @type {number[]} */ input = [];

  /** @param {number} inputs @param {number} outputs */
  constructor(inputs, outputs) {
    this.weights = vector(outputs, () => vector(inputs, uniform));
    this.biases = vector(outputs, () => 0);
  }

  /** @param {number[]} x */
  forward(x) {
    this.input = x;
    const y = [];
    for (let j = 0; j < this.weights.length; j++) y.push(dot(this.weights[j], x) + this.biases[j]);
    return y;
  }

  /** @param {number[]} gradient @param {number} rate */
  backward(gradient, rate) {
    const back = vector(this.input.length, () => 0);
    for (let j = 0; j < gradient.length; j++) {
      const row = this.weights[j];
      for (let i = 0; i < row.length; i++) {
        back[i] += row[i] * gradient[j];
        row[i] -= rate * gradient[j] * this.input[i];
      }
      this.biases[j] -= rate * gradient[j];
    }
    return back;
  }
}

class Softsign {
  /** @type {number[]} */ input = [];

  /** @param {number[]} x */
  forward(x) {
    this.input = x;
    return x.map((v) => v / (1 + Math.abs(v)));
  }

  /** @param {number[]} gradient */
  backward(gradient) {
    const back = [];
    for (let i = 0; i < gradient.length; i++) {
      const d = 1 + Math.abs(this.input[i]);
      back.push(gradient[i] / (d * d));
    }
    return back;
  }
}

class Network {
  /** @param {(Dense | Softsign)[]} layers */
  constructor(layers) { this.layers = layers; }

  /** @param {number[]} x */
  predict(x) {
    for (const layer of this.layers) x = layer.forward(x);
    return x[0];
  }

  /** @param {{ point: number[], label: number }} sample @param {number} rate */
  train(sample, rate) {
    const miss = this.predict(sample.point) - sample.label;
    let gradient = [miss];
    for (let i = this.layers.length - 1; i >= 0; i--) gradient = this.layers[i].backward(gradient, rate);
    return miss * miss;
  }
}

function makeSample() {
  const point = vector(2, uniform);
  const radius = dot(point, point);
  return { point, label: radius > 0.2 && radius < 0.7 ? 1 : -1 };
}

const training = vector(300, makeSample);
const testing = vector(300, makeSample);
const network = new Network([
  new Dense(2, 24), new Softsign(), new Dense(24, 16), new Softsign(), new Dense(16, 1), new Softsign(),
]);
let loss = 0;
for (let epochs = Number(process.argv[2]); epochs > 0; epochs--) {
  loss = 0;
  for (const sample of training) loss += network.train(sample, 0.02);
}
const right = testing.filter((sample) => network.predict(sample.point) * sample.label > 0);
console.log(`loss ${Math.trunc(loss * 1000)} right ${right.length}`);
