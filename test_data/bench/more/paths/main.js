// Shortest paths: Dijkstra's algorithm with a binary heap, N times on one graph.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {{ target: number, weight: number }} Edge */

class Heap {
  /** @type {Edge[]} */
  items = [];

  /** @param {Edge} edge */
  add(edge) {
    let at = this.items.length;
    this.items.push(edge);
    while (at > 0) {
      const parent = this.items[(at - 1) >> 1];
      if (parent.weight <= edge.weight) break;
      this.items[at] = parent;
      at = (at - 1) >> 1;
    }
    this.items[at] = edge;
  }

  take() {
    const items = this.items;
    const top = items[0];
    const last = /** @type {Edge} */ (items.pop());
    const count = items.length;
    if (count === 0) return top;
    let at = 0;
    while (at * 2 + 1 < count) {
      let child = at * 2 + 1;
      if (child + 1 < count && items[child + 1].weight < items[child].weight) child++;
      if (last.weight <= items[child].weight) break;
      items[at] = items[child];
      at = child;
    }
    items[at] = last;
    return top;
  }
}

/** @param {Edge[][]} graph @param {number} start */
function totalDistance(graph, start) {
  const best = graph.map(() => 1000000000);
  const heap = new Heap();
  heap.add({ target: start, weight: 0 });
  best[start] = 0;
  let total = 0;
  while (heap.items.length > 0) {
    const next = heap.take();
    if (next.weight > best[next.target]) continue;
    total += next.weight;
    for (const edge of graph[next.target]) {
      const distance = next.weight + edge.weight;
      if (distance < best[edge.target]) {
        best[edge.target] = distance;
        heap.add({ target: edge.target, weight: distance });
      }
    }
  }
  return total;
}

const graph = [];
while (graph.length < 5000) {
  const edges = [];
  while (edges.length < 6) edges.push({ target: below(5000), weight: 1 + below(99) });
  graph.push(edges);
}
let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  hash = (hash * 31 + totalDistance(graph, below(5000))) % 1000003;
}
console.log(`hash ${hash}`);
