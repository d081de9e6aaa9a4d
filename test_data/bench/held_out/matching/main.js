// Graphs: N largest matchings of workers with jobs, by augmenting paths.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const SIZE = 400;

/** @param {number} worker @param {number[][]} skills @param {number[]} holder @param {boolean[]} tried @returns {boolean} */
function assign(worker, skills, holder, tried) {
  for (const job of skills[worker]) {
    if (tried[job]) continue;
    tried[job] = true;
    if (holder[job] < 0 || assign(holder[job], skills, holder, tried)) {
      holder[job] = worker;
      return true;
    }
  }
  return false;
}

let matched = 0, check = 0;
for (let round = 0; round < rounds; round++) {
  const skills = [], holder = Array(SIZE).fill(-1);
  for (let worker = 0; worker < SIZE; worker++) {
    const jobs = [];
    for (let left = 2 + below(4); left > 0; left--) jobs.push(below(SIZE));
    skills.push(jobs);
  }
  for (let worker = 0; worker < SIZE; worker++) {
    if (assign(worker, skills, holder, Array(SIZE).fill(false))) matched++;
  }
  check += holder[round % SIZE];
}
console.log(`matched ${matched} check ${check}`);
