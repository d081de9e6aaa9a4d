// Closures: N times, filter 3,000 people and merge-sort them with two comparison functions.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {{ age: number, score: number }} Person */

/** @type {(items: Person[], before: (a: Person, b: Person) => boolean) => Person[]} */
function sorted(items, before) {
  if (items.length < 2) return items;
  const left = sorted(items.slice(0, items.length >> 1), before);
  const right = sorted(items.slice(items.length >> 1), before);
  const merged = [];
  for (let i = 0, j = 0; i + j < items.length; ) {
    if (i === left.length || (j < right.length && before(right[j], left[i]))) merged.push(right[j++]);
    else merged.push(left[i++]);
  }
  return merged;
}

let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  let people = [];
  while (people.length < 3000) people.push({ age: below(90), score: below(1000) });
  const youngest = below(20);
  const ideal = below(1000);
  people = people.filter((person) => person.age >= youngest);
  people = sorted(people, (a, b) => Math.abs(a.score - ideal) < Math.abs(b.score - ideal));
  people = sorted(people, (a, b) => a.age < b.age);
  people.forEach((person) => (hash = (hash * 31 + person.score) % 1000003));
}
console.log(`hash ${hash}`);
