// Folds, sorting, numbers as text, regular expressions, dates, formats and ways to see values.
"use strict";

const util = require("node:util");

class Account {
  /**
   * @param {string} name
   * @param {number} balance
   */
  constructor(name, balance) {
    this.name = name;
    this.balance = balance;
    this.tags = ["new", "free"];
  }
}

/** @param {number} count */
function scattered(count) {
  const all = [];
  for (let i = 0; i < count; i++) all.push((i * 7919) % 10007);
  return all;
}

/** @param {number} count */
function people(count) {
  return scattered(count).map((id) => ({ age: id % 90, id, name: "user number " + id }));
}

/** @param {number} depth */
function failBelow(depth) {
  if (depth === 0) throw new Error("failed");
  failBelow(depth - 1);
}

/** @param {number} n */
function folding(n) {
  const numbers = scattered(1000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += numbers.reduce((total, x) => total + (x & i), 0) % 7;
  }
  return sum;
}

/** @param {number} n */
function finding(n) {
  const numbers = scattered(1000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const wanted = numbers[i % 1000];
    sum += (numbers.find((x) => x === wanted) ?? 0) + numbers.findIndex((x) => x === wanted);
    if (numbers.some((x) => x === wanted + 1)) sum += 1;
    if (numbers.every((x) => x !== wanted + 2)) sum += 2;
  }
  return sum;
}

/** @param {number} n */
function sortCompare(n) {
  const users = people(2000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const byAge = users.slice();
    byAge.sort((a, b) => a.age - b.age);
    sum += byAge[i % 2000].id + users.toSorted((a, b) => (b.name < a.name ? -1 : b.name > a.name ? 1 : 0))[i % 2000].id;
  }
  return sum;
}

/** @param {number} n */
function sortKeys(n) {
  const users = people(2000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const byAge = users.slice();
    byAge.sort((a, b) => a.age - b.age);
    const byBoth = users.toSorted((a, b) => a.age - b.age || (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
    sum += byAge[i % 2000].id + byBoth[i % 2000].id;
  }
  return sum;
}

/** @param {number} n */
function arrayCopies(n) {
  const numbers = scattered(100);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const all = numbers.concat(Array(100).fill(i));
    all.push(...numbers.toReversed());
    sum += all.slice()[i % 300];
  }
  return sum;
}

/** @param {number} n */
function mapEntries(n) {
  const ages = new Map(people(50).map((user) => [user.name, user.age]));
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += [...new Map(ages)].sort((a, b) => (a[0] < b[0] ? -1 : 1))[i % 50][1];
  }
  return sum;
}

/** @param {number} n */
function padding(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const cell = (String.fromCharCode(65 + (i % 26)) + i).padStart(10).padEnd(14);
    sum += cell.trimStart().length + cell.trimEnd().length;
  }
  return sum;
}

/** @param {number} n */
function textLines(n) {
  const text = "Content-Type: text/plain: and more\r\n".repeat(10);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    for (const line of text.trimEnd().split(/\r?\n/)) {
      const colon = line.indexOf(": ");
      sum += [line.slice(0, colon), line.slice(colon + 2)][1].length;
    }
  }
  return sum;
}

/** @param {number} n */
function fixedDigits(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const text = (i / 7).toFixed(2);
    sum += text.charCodeAt(text.length - 1) + Math.trunc(Number.parseFloat(text));
  }
  return sum;
}

/** @param {number} n */
function otherBases(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += Number.parseInt((i * 31).toString(16), 16) % 7;
  }
  return sum;
}

/** @param {number} n */
function moreMathematics(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const x = (i % 1000) / 1000;
    const angles = Math.asin(x) + Math.acos(x) + Math.atan(x) + Math.atan2(x, 2);
    const hyperbolic = Math.sinh(x) + Math.cosh(x) + Math.tanh(x) + Math.asinh(x) + Math.acosh(x + 1) + Math.atanh(x);
    const others = Math.cbrt(x) + Math.hypot(x, 2) + Math.log2(x + 1) + Math.log1p(x) + Math.expm1(x);
    const all = angles + hyperbolic + others;
    if (Number.isFinite(all) && !Number.isFinite(NaN) && !Number.isNaN(Infinity)) sum += Math.trunc(all * 10) + Math.sign(x);
  }
  return sum;
}

/** @param {number} n */
function regexGroups(n) {
  const pattern = /^(?<host>\S+) \S+ \S+ \[([^\]]+)\] "(?<verb>\w+) ([^ ]+)[^"]*" (\d+)/;
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const line = '10.0.0.7 - - [10/Oct/2024:13:55:36 +0000] "GET /index.html HTTP/1.1" 200 ' + i;
    sum += (pattern.exec(line)?.[4].length ?? 0) + (pattern.exec(line)?.groups?.verb.length ?? 0);
  }
  return sum;
}

/** @param {number} n */
function regexCallbacks(n) {
  const pattern = /(\w+)=(\d+)/g;
  const text = "width=640 and height=480; ".repeat(5);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += [...text.matchAll(pattern)][i % 10][1].length;
    sum += text.replace(pattern, (_, key, value) => value + key).length;
  }
  return sum;
}

/** @param {number} n */
function jsonInstances(n) {
  const accounts = people(100).map((user) => new Account(user.name, user.age));
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += JSON.stringify(accounts, null, 2).length;
  }
  return sum;
}

/** @param {number} n */
function dateReading(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const date = new Date("2024-03-" + (10 + (i % 19)) + "T09:30:00+01:00");
    sum += ((date.getTime() / 1000) % 1000) + date.getUTCDate() + date.getUTCHours() + date.toISOString().charCodeAt(9);
  }
  return sum;
}

/** @param {number} n */
function dateArithmetic(n) {
  const DAY = 86400000;
  const start = new Date(Date.UTC(2024, 0, 15));
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const date = new Date((1700000000 + i * 61) * 1000);
    date.setUTCDate(date.getUTCDate() + (i % 40));
    date.setUTCHours(date.getUTCHours() + 5);
    date.setUTCMinutes(date.getUTCMinutes() + 7);
    date.setUTCSeconds(date.getUTCSeconds() + 9);
    const day = new Date(date).setUTCHours(0, 0, 0, 0);
    sum += date.getUTCFullYear() + date.getUTCMonth() + 1 + date.getUTCMinutes() + date.getUTCSeconds();
    sum += date.getUTCMilliseconds() + date.getUTCDay();
    sum += (day - start.getTime()) / DAY + (date.getTime() - day) / 1000 + Math.sign(date.getTime() - day) + (day % 7);
    const later = new Date(start);
    later.setUTCMonth(i % 12);
    later.setUTCFullYear(later.getUTCFullYear() + 1);
    sum += (later.getTime() - Date.UTC(later.getUTCFullYear(), 0, 0)) / DAY;
  }
  return sum;
}

/** @param {number} n */
function inspecting(n) {
  const users = people(100);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += util.inspect(users, { breakLength: Infinity }).split("name").length;
  }
  return sum;
}

/** @param {number} n */
function errorTraces(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    try {
      failBelow(3);
    } catch (error) {
      sum += Math.min(String(/** @type {Error} */ (error).stack).split("\n").length, 4);
    }
  }
  return sum;
}

/** @param {number} n */
function base64Text(n) {
  const text = "The quick brown fox jumps over the lazy dog. ".repeat(20);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const coded = Buffer.from(text + i).toString("base64");
    sum += coded.length + Buffer.from(coded, "base64").toString().length + Buffer.from(coded, "base64")[i % 900];
  }
  return sum;
}

/** @param {number} n */
function hexText(n) {
  const text = "The quick brown fox jumps over the lazy dog. ".repeat(20);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const coded = Buffer.from(text + i).toString("hex");
    sum += coded.length + Buffer.from(coded, "hex").toString().length + Buffer.from(coded, "hex")[i % 900];
  }
  return sum;
}

/** @param {number} n */
function utf8Bytes(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const bytes = Buffer.from("箱 number " + i);
    sum += bytes.toString().length + bytes.toString("base64url").length;
  }
  return sum;
}

module.exports = {
  folding,
  finding,
  sortCompare,
  sortKeys,
  arrayCopies,
  mapEntries,
  padding,
  textLines,
  fixedDigits,
  otherBases,
  moreMathematics,
  regexGroups,
  regexCallbacks,
  jsonInstances,
  dateReading,
  dateArithmetic,
  inspecting,
  errorTraces,
  base64Text,
  hexText,
  utf8Bytes,
};
