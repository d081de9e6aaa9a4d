// The library's boxes, files and printing. Files are made in the working directory.
"use strict";

const fs = require("node:fs");
const path = require("node:path");

function records() {
  return Array.from({ length: 100 }, (_, i) => (
    { active: true, id: i, name: "user number " + i, score: i + 0.25, tags: ["a", "b"] }
  ));
}

/** @param {number} n */
function jsonParsing(n) {
  const text = JSON.stringify(records());
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += JSON.parse(text)[i % 100].id;
  }
  return sum;
}

/** @param {number} n */
function jsonWriting(n) {
  const all = records();
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += JSON.stringify(all).length;
  }
  return sum;
}

/** @param {number} n */
function jsonNodes(n) {
  const root = JSON.parse(JSON.stringify(records()));
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const user = root[i % 100];
    sum += user.id + user.name.length;
  }
  return sum;
}

/** @param {number} n */
function randomNumbers(n) {
  let inRange = 0;
  for (let i = 0; i < n; i++) {
    if (Math.random() + Math.floor(Math.random() * 6 + 1) < 7) inRange += 1;
  }
  return inRange;
}

/** @param {number} n */
function fileBytes(n) {
  const bytes = Array.from({ length: 10000 }, (_, i) => i & 255);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    fs.writeFileSync("bytes.bin", Buffer.from(bytes));
    sum += Array.from(fs.readFileSync("bytes.bin"))[i % 10000];
  }
  return sum;
}

/** @param {number} n */
function regexSearch(n) {
  const regex = /[a-z]+[0-9]+/g;
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const text = "mail user" + i + " at host7 today";
    if (text.search(regex) >= 0) sum += text.match(regex)?.length ?? 0;
  }
  return sum;
}

/** @param {number} n */
function regexReplace(n) {
  const regex = /([a-z]+)=([0-9]+)/g;
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += ("set width=" + i + " and height=7").replace(regex, "$2:$1").length;
  }
  return sum;
}

/** @param {number} n */
function regexCreation(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    if (new RegExp("^[a-z]+[0-9]*7$").test("user" + i)) sum += 1;
  }
  return sum;
}

/** @param {number} n */
function buffers(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const buffer = Buffer.alloc(4000);
    for (let k = 0; k < 1000; k++) buffer.writeUInt32LE(i + k, k * 4);
    for (let k = 0; k < 1000; k++) sum += buffer.readUInt16LE(k * 4);
  }
  return sum;
}

/** @param {number} n */
function mathematics(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += Math.floor(Math.sqrt(i) + Math.sin(i) + Math.log(i + 1)) + Math.max(i & 7, 3);
  }
  return sum;
}

/** @param {number} n */
function paths(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const name = path.posix.join("/usr/lib/../share", "file" + i + ".txt");
    sum += path.posix.dirname(name).length + path.posix.basename(name).length;
  }
  return sum;
}

/** @param {number} n */
function files(n) {
  const file = fs.openSync("lines.txt", "w");
  for (let i = 0; i < n; i++) fs.writeSync(file, "line " + i + "\n");
  fs.closeSync(file);
  let sum = 0;
  for (let i = 0; i < 20; i++) sum += fs.readFileSync("lines.txt", "utf8").length;
  return sum;
}

/** @param {number} n */
function printing(n) {
  // `console.log` makes a system call for each line, which would be too easy to beat.
  const lines = [];
  for (let i = 0; i < n; i++) lines.push("line " + i);
  console.log(lines.join("\n"));
  return n;
}

module.exports = {
  jsonParsing,
  jsonWriting,
  regexSearch,
  regexReplace,
  regexCreation,
  buffers,
  mathematics,
  paths,
  files,
  printing,
  jsonNodes,
  randomNumbers,
  fileBytes,
};
