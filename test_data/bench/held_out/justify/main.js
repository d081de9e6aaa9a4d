// Text: N paragraphs are broken into lines with the least slack, and padded to the margin.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const WIDTH = 60;

function word() {
  const start = below(14);
  return "abcdefghijklmnopqrstuvwxyz".substring(start, start + 1 + below(11));
}

/** @param {string[]} words @returns {number[]} */
function breaks(words) {
  const count = words.length, cost = Array(count + 1).fill(0), ends = Array(count).fill(0);
  for (let first = count - 1; first >= 0; first--) {
    let used = -1, end = first;
    cost[first] = 1000000000;
    while (end < count && used + 1 + words[end].length <= WIDTH) {
      used += 1 + words[end].length;
      end++;
      const total = cost[end] + (WIDTH - used) * (WIDTH - used);
      if (total < cost[first]) {
        cost[first] = total;
        ends[first] = end;
      }
    }
  }
  return ends;
}

/** @param {string[]} words @param {number} first @param {number} end */
function padded(words, first, end) {
  let spaces = WIDTH, line = words[first];
  for (let i = first; i < end; i++) spaces -= words[i].length;
  for (let i = first + 1; i < end; i++) {
    const gap = (spaces / (end - i)) | 0;
    line += " ".repeat(gap) + words[i];
    spaces -= gap;
  }
  return line;
}

let lines = 0, check = 0;
for (let round = 0; round < rounds; round++) {
  const words = [];
  for (let i = 0; i < 300; i++) words.push(word());
  const ends = breaks(words);
  for (let first = 0; first < words.length; first = ends[first]) {
    const line = padded(words, first, ends[first]);
    lines++;
    check += line.length + line.indexOf("  ");
  }
}
console.log(`lines ${lines} check ${check}`);
