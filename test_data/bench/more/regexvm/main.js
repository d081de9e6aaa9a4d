// A compiler and its machine: N times, compile six regular expressions and run them over 40 random lines.

"use strict";

/**
 * @typedef {{ kind: "empty" } | { kind: "range", low: number, high: number }
 *   | { kind: "then" | "either", a: Tree, b: Tree } | { kind: "star" | "plus", body: Tree }} Tree
 */

/** @type {Tree} */
const EMPTY = { kind: "empty" };

class Parser {
  /** @param {string} pattern */
  constructor(pattern) {
    this.pattern = pattern;
    this.at = 0;
  }

  /** @param {string} symbol */
  eat(symbol) {
    if (this.pattern.charAt(this.at) !== symbol) return false;
    this.at++;
    return true;
  }

  code() { return this.pattern.charCodeAt(this.at++); }

  /** @returns {Tree} */
  alternatives() {
    let node = EMPTY;
    while (this.at < this.pattern.length && !"|)".includes(this.pattern[this.at])) {
      node = { kind: "then", a: node, b: this.repeated() };
    }
    return this.eat("|") ? { kind: "either", a: node, b: this.alternatives() } : node;
  }

  /** @returns {Tree} */
  repeated() {
    const node = this.atom();
    if (this.eat("*")) return { kind: "star", body: node };
    if (this.eat("+")) return { kind: "plus", body: node };
    if (this.eat("?")) return { kind: "either", a: node, b: EMPTY };
    return node;
  }

  /** @returns {Tree} */
  atom() {
    if (this.eat(".")) return { kind: "range", low: 0, high: 127 };
    if (this.eat("(")) {
      const inner = this.alternatives();
      this.eat(")");
      return inner;
    }
    const bracket = this.eat("[");
    const low = this.code();
    const high = bracket && this.eat("-") ? this.code() : low;
    if (bracket) this.eat("]");
    return { kind: "range", low, high };
  }
}

const TEST = 0, FORK = 1, ACCEPT = 2;

class Instruction {
  /** @param {number} op @param {number} next @param {number} other @param {number} low @param {number} high */
  constructor(op, next, other, low, high) {
    this.op = op;
    this.next = next;
    this.other = other;
    this.low = low;
    this.high = high;
  }
}

class Machine {
  /** @param {string} pattern */
  constructor(pattern) {
    /** @type {Instruction[]} */
    this.program = [];
    this.start = this.compile(new Parser(pattern).alternatives(), this.emit(ACCEPT, 0, 0, 0, 0));
    this.visited = Array(this.program.length).fill(0);
    this.clock = 0;
  }

  /** @param {number} op @param {number} next @param {number} other @param {number} low @param {number} high */
  emit(op, next, other, low, high) {
    return this.program.push(new Instruction(op, next, other, low, high)) - 1;
  }

  /**
   * Gives the address of code that matches the node and then goes on at `next`.
   * @param {Tree} node @param {number} next @returns {number}
   */
  compile(node, next) {
    switch (node.kind) {
      case "empty": return next;
      case "range": return this.emit(TEST, next, 0, node.low, node.high);
      case "then": return this.compile(node.a, this.compile(node.b, next));
      case "either": return this.emit(FORK, this.compile(node.a, next), this.compile(node.b, next), 0, 0);
      case "star": return this.cycle(node.body, next);
      case "plus": return this.program[this.cycle(node.body, next)].next;
    }
  }

  /** @param {Tree} body @param {number} next */
  cycle(body, next) {
    const fork = this.emit(FORK, 0, next, 0, 0);
    this.program[fork].next = this.compile(body, fork);
    return fork;
  }

  /** @param {Instruction[]} threads @param {number} address */
  follow(threads, address) {
    if (this.visited[address] === this.clock) return;
    this.visited[address] = this.clock;
    const instruction = this.program[address];
    if (instruction.op === FORK) {
      this.follow(threads, instruction.next);
      this.follow(threads, instruction.other);
    } else {
      threads.push(instruction);
    }
  }

  /** The number of places in the line at which a match ends. @param {string} line */
  count(line) {
    /** @type {Instruction[]} */
    let threads = [];
    let ends = 0;
    this.clock++;
    for (let i = 0; i <= line.length; i++) {
      this.follow(threads, this.start);
      const code = i < line.length ? line.charCodeAt(i) : -1;
      /** @type {Instruction[]} */
      const survivors = [];
      this.clock++;
      for (const thread of threads) {
        if (thread.op === ACCEPT) ends++;
        else if (code >= thread.low && code <= thread.high) this.follow(survivors, thread.next);
      }
      threads = survivors;
    }
    return ends;
  }
}

const patterns = ["(a|b)*abb", "[a-d]+@[a-d]+", "[0-9]+(-[0-9]+)?", "a.*b.*c.*d", "(ab|ba|cd)+ ", "c?d?[0-2][0-9]*a"];
const alphabet = "aaabbbccd0127@- ";
const lines = [];
let seed = 5;
for (let i = 0; i < 40; i++) {
  let line = "";
  for (let j = 0; j < 30 + i; j++) {
    seed = (seed * 16807) % 2147483647;
    line += alphabet[seed % 16];
  }
  lines.push(line);
}
const totals = Array(patterns.length).fill(0);
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  for (let p = 0; p < patterns.length; p++) {
    const machine = new Machine(patterns[p]);
    for (const line of lines) totals[p] += machine.count(line.substring(round % 7));
  }
}
console.log(`matches ${totals.join(" ")}`);
