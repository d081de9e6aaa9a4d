// Methods of Strings, and numbers as text.
"use strict";

/** @param {number} i */
function sentence(i) {
  return "The quick brown fox, number " + i + ", jumps over the lazy dog";
}

/** @param {number} n */
function splitting(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += sentence(i).split(" ").length;
  }
  return sum;
}

/** @param {number} n */
function joining(n) {
  const words = sentence(0).split(" ");
  let sum = 0;
  for (let i = 0; i < n; i++) {
    words[0] = "w" + i;
    sum += words.join(", ").length;
  }
  return sum;
}

/** @param {number} n */
function replacing(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += sentence(i).replaceAll("o", "00").length;
  }
  return sum;
}

/** @param {number} n */
function caseMapping(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += sentence(i).toUpperCase().toLowerCase().charCodeAt(i & 31);
  }
  return sum;
}

/** @param {number} n */
function searching(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const text = sentence(i);
    sum += text.indexOf("lazy") + text.lastIndexOf("fox");
    if (text.startsWith("The") && text.endsWith("dog") && text.includes("77")) sum += 1;
  }
  return sum;
}

/** @param {number} n */
function trimming(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += (" ".repeat(i & 7) + sentence(i)).trim().length;
  }
  return sum;
}

/** @param {number} n */
function integerText(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += Number.parseInt(String(i * 37), 10) & 255;
  }
  return sum;
}

/** @param {number} n */
function floatText(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const text = String((i + 1) / 7);
    sum += text.length + Math.trunc(Number(text));
  }
  return sum;
}

/** @param {number} n */
function appending(n) {
  let text = "";
  for (let i = 0; i < n; i++) text += "item " + (i & 255);
  return text.length + text.charCodeAt(n);
}

/** @param {number} n */
function prepending(n) {
  let text = "";
  for (let i = 0; i < n; i++) text = "ab" + text;
  return text.length + text.charCodeAt(n);
}

/** @param {number} n */
function consuming(n) {
  let text = "abcd".repeat(n >> 1);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += text.charCodeAt(0);
    text = text.substring(1);
  }
  return sum;
}

/** @param {number} n */
function unicodeScan(n) {
  const text = "añб語".repeat(n >> 1);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    if (text.substring(i, i + 1) === "語") sum += 1;
  }
  return sum;
}

/** @param {number} n */
function unicodeJumps(n) {
  const text = "añб語x".repeat(10000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += text.charCodeAt((i * 7919) % 50000);
  }
  return sum;
}

/** @param {number} n */
function unicodeCase(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) {
    sum += ("Съешь ещё этих мягких булок, señor " + i).toUpperCase().toLowerCase().charCodeAt(i & 31);
  }
  return sum;
}

module.exports = {
  splitting,
  joining,
  replacing,
  caseMapping,
  searching,
  trimming,
  integerText,
  floatText,
  appending,
  prepending,
  consuming,
  unicodeScan,
  unicodeJumps,
  unicodeCase,
};
