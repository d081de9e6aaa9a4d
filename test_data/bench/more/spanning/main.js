// Graph algorithm: N minimum spanning trees, from edges as triples, a merge sort and disjoint sets.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @param {any[]} items @param {(item: any) => number} key @returns {any[]} */
function mergeSort(items, key) {
  if (items.length <= 1) return items;
  const middle = items.length >> 1;
  const left = mergeSort(items.slice(0, middle), key);
  const right = mergeSort(items.slice(middle), key);
  const merged = [];
  let i = 0;
  let j = 0;
  while (i < left.length || j < right.length) {
    if (j === right.length || (i < left.length && key(left[i]) <= key(right[j]))) merged.push(left[i++]);
    else merged.push(right[j++]);
  }
  return merged;
}

/** @param {any[]} parents @param {number} node @returns {number} */
function rootOf(parents, node) {
  if (parents[node] !== node) parents[node] = rootOf(parents, parents[node]);
  return parents[node];
}

let total = 0;
for (let round = Number(process.argv[2]); round > 0; round--) {
  const edges = [];
  for (let i = 0; i < 4000; i++) edges.push([below(1000), below(1000), below(500)]);
  /** @type {number[]} */
  const parents = [];
  for (let node = 0; node < 1000; node++) parents.push(node);
  mergeSort(edges, (edge) => edge[2]).forEach((edge) => {
    const a = rootOf(parents, edge[0]);
    const b = rootOf(parents, edge[1]);
    if (a !== b) {
      parents[a] = b;
      total += edge[2];
    }
  });
}
console.log(`total ${total}`);
