// Graph algorithm: in N random graphs of 2,000 modules, find the import cycles and the longest chain of builds.

"use strict";

class Graph {
  /** @param {number} size */
  constructor(size) {
    /** @type {number[][]} */
    this.edges = [];
    for (let i = 0; i < size; i++) this.edges.push([]);
  }

  size() { return this.edges.length; }
  /** @param {number} a @param {number} b */
  connect(a, b) { this.edges[a].push(b); }
  /** @param {number} node */
  targets(node) { return this.edges[node]; }
}

// Tarjan's algorithm. A component comes after all those that it can reach.
class Components {
  /** @param {Graph} graph */
  constructor(graph) {
    this.graph = graph;
    this.order = Array(graph.size()).fill(-1);
    this.low = Array(graph.size()).fill(0);
    this.owner = Array(graph.size()).fill(-1);
    /** @type {number[]} */
    this.stack = [];
    /** @type {number[][]} */
    this.groups = [];
    this.counter = 0;
    for (let node = 0; node < graph.size(); node++) {
      if (this.order[node] < 0) this.visit(node);
    }
  }

  /** @param {number} node */
  visit(node) {
    this.order[node] = this.low[node] = this.counter++;
    this.stack.push(node);
    for (const target of this.graph.targets(node)) {
      if (this.order[target] < 0) {
        this.visit(target);
        this.low[node] = Math.min(this.low[node], this.low[target]);
      } else if (this.owner[target] < 0) {
        this.low[node] = Math.min(this.low[node], this.order[target]);
      }
    }
    if (this.low[node] === this.order[node]) {
      const group = [];
      let member;
      do {
        member = /** @type {number} */ (this.stack.pop());
        this.owner[member] = this.groups.length;
        group.push(member);
      } while (member !== node);
      this.groups.push(group);
    }
  }

  longestChain() {
    /** @type {number[]} */
    const finish = [];
    let longest = 0;
    for (const group of this.groups) {
      let start = 0;
      for (const member of group) {
        for (const target of this.graph.targets(member)) {
          const other = this.owner[target];
          if (other < finish.length) start = Math.max(start, finish[other]);
        }
      }
      finish.push(start + group.length);
      longest = Math.max(longest, start + group.length);
    }
    return longest;
  }
}

let seed = 2718;

/** @param {number} limit */
function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

/** @param {number} size */
function generate(size) {
  const graph = new Graph(size);
  for (let node = 1; node < size; node++) {
    for (let k = 1 + random(4); k > 0; k--) graph.connect(node, Math.max(0, node - 1 - random(40)));
    if (random(6) === 0) graph.connect(Math.max(0, node - 1 - random(20)), node);
  }
  return graph;
}

let cycles = 0, largest = 0, chains = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const components = new Components(generate(2000));
  for (const group of components.groups) {
    if (group.length > 1) cycles++;
    largest = Math.max(largest, group.length);
  }
  chains += components.longestChain();
}
console.log(`cycles ${cycles} largest ${largest} chains ${chains}`);
