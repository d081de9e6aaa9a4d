// Shortest paths: Dijkstra with a binary heap, from twelve towns of a random road map of N towns.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {{ to: number, miles: number }} Road */
/** @typedef {{ town: number, cost: number }} Visit */

class Heap {
  constructor() {
    /** @type {Visit[]} */
    this.items = [];
  }

  /** @param {Visit} visit */
  push(visit) {
    const items = this.items;
    let i = items.length;
    items.push(visit);
    while (i > 0) {
      const parent = (i - 1) >> 1;
      if (items[parent].cost <= visit.cost) break;
      items[i] = items[parent];
      i = parent;
    }
    items[i] = visit;
  }

  pop() {
    const items = this.items;
    const last = items.pop();
    const size = items.length;
    if (last === undefined || size === 0) return last;
    const top = items[0];
    let i = 0;
    while (2 * i + 1 < size) {
      let child = 2 * i + 1;
      if (child + 1 < size && items[child + 1].cost < items[child].cost) child++;
      if (last.cost <= items[child].cost) break;
      items[i] = items[child];
      i = child;
    }
    items[i] = last;
    return top;
  }
}

/** @param {Road[][]} roads @param {number} start */
function distances(roads, start) {
  const best = roads.map(() => 1000000000);
  const heap = new Heap();
  best[start] = 0;
  heap.push({ town: start, cost: 0 });
  for (;;) {
    const visit = heap.pop();
    if (visit === undefined) return best;
    if (visit.cost > best[visit.town]) continue;
    for (const road of roads[visit.town]) {
      const cost = visit.cost + road.miles;
      if (cost < best[road.to]) {
        best[road.to] = cost;
        heap.push({ town: road.to, cost });
      }
    }
  }
}

const towns = Number(process.argv[2]);
/** @type {Road[][]} */
const roads = [];
for (let town = 0; town < towns; town++) {
  const exits = [{ to: (town + 1) % towns, miles: 1 + below(100) }];
  for (let i = 0; i < 4; i++) exits.push({ to: below(towns), miles: 1 + below(100) });
  roads.push(exits);
}
let total = 0;
let farthest = 0;
for (let trip = 0; trip < 12; trip++) {
  for (const miles of distances(roads, below(towns))) {
    total += miles;
    farthest = Math.max(farthest, miles);
  }
}
console.log(`total ${total}`);
console.log(`farthest ${farthest}`);
