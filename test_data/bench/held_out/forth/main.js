// Interpreter: a Forth whose words are closures counts the steps of N Collatz sequences.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

/** @typedef {() => void} Word */

class Forth {
  /** @type {number[]} */
  stack = [];
  /** @type {Record<string, Word>} */
  words = {};

  /** @param {number} value */
  push(value) { this.stack.push(value); }
  pop() { return /** @type {number} */ (this.stack.pop()); }

  /** @param {string} name @param {(a: number, b: number) => number} operation */
  binary(name, operation) {
    this.words[name] = () => {
      const right = this.pop();
      this.push(operation(this.pop(), right));
    };
  }

  /** @param {string[]} tokens @returns {Word} */
  block(tokens) {
    /** @type {Word[]} */
    const steps = [];
    for (let token; (token = tokens.shift()); ) {
      if (token === "else" || token === "then" || token === "until") break;
      steps.push(this.step(token, tokens));
    }
    return () => {
      for (const step of steps) step();
    };
  }

  /** @param {string} token @param {string[]} tokens @returns {Word} */
  step(token, tokens) {
    if (token === "if") {
      const yes = this.block(tokens), no = this.block(tokens);
      return () => {
        if (this.pop() !== 0) yes();
        else no();
      };
    }
    if (token === "begin") {
      const body = this.block(tokens);
      return () => {
        do body();
        while (this.pop() === 0);
      };
    }
    const number = Number(token);
    return this.words[token] ?? (() => this.push(number));
  }

  /** @param {string} name @param {string} source */
  define(name, source) { this.words[name] = this.block(source.split(" ")); }
}

const forth = new Forth();
let total = 0;
forth.binary("add", (a, b) => a + b);
forth.binary("mul", (a, b) => a * b);
forth.binary("div", (a, b) => (a / b) | 0);
forth.binary("mod", (a, b) => a % b);
forth.binary("eq", (a, b) => (a === b ? 1 : 0));
forth.words.dup = () => forth.push(forth.stack[forth.stack.length - 1]);
forth.words.drop = () => { forth.pop(); };
forth.words.swap = () => {
  const top = forth.pop(), under = forth.pop();
  forth.push(top);
  forth.push(under);
};
forth.define("next", "dup 2 mod if 3 mul 1 add else 2 div then");
forth.define("steps", "0 swap begin next swap 1 add swap dup 1 eq until drop");
for (let round = 0; round < rounds; round++) {
  forth.push(2 + below(5000));
  forth.words.steps();
  total += forth.pop();
}
console.log(`steps ${total}`);
