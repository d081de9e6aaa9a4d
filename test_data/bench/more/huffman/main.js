// Compression: N times, build a Huffman code for a text of 6,000 characters, and encode and decode the text.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

/** @typedef {{ weight: number, symbol: string | null, left: any, right: any }} Tree */

/** @param {Tree[]} nodes */
function takeLightest(nodes) {
  let best = 0;
  for (let i = 1; i < nodes.length; i++) if (nodes[i].weight < nodes[best].weight) best = i;
  return nodes.splice(best, 1)[0];
}

/** @param {string} text */
function buildTree(text) {
  const leaves = new Map();
  /** @type {Tree[]} */
  const nodes = [];
  for (const symbol of text) {
    if (!leaves.has(symbol)) {
      leaves.set(symbol, { weight: 0, symbol, left: null, right: null });
      nodes.push(leaves.get(symbol));
    }
    leaves.get(symbol).weight++;
  }
  while (nodes.length > 1) {
    const left = takeLightest(nodes), right = takeLightest(nodes);
    nodes.push({ weight: left.weight + right.weight, symbol: null, left, right });
  }
  return nodes[0];
}

/** @param {Tree} node @param {string} prefix @param {Map<string, string>} codes */
function collect(node, prefix, codes) {
  if (node.symbol !== null) {
    codes.set(node.symbol, prefix);
  } else {
    collect(node.left, prefix + "0", codes);
    collect(node.right, prefix + "1", codes);
  }
}

/** @param {Tree} root @param {string} bits */
function decode(root, bits) {
  const symbols = [];
  let node = root;
  for (let i = 0; i < bits.length; i++) {
    node = bits[i] === "0" ? node.left : node.right;
    if (node.symbol !== null) {
      symbols.push(node.symbol);
      node = root;
    }
  }
  return symbols.join("");
}

const alphabet = " etaoinshrdlucmfwypvbgkqjxz";
let total = 0, intact = 0;
for (let round = 0; round < rounds; round++) {
  let text = "", bits = "";
  for (let i = 0; i < 6000; i++) text += alphabet[below(below(27) + 1)];
  const root = buildTree(text), codes = new Map();
  collect(root, "", codes);
  for (const symbol of text) bits += codes.get(symbol);
  total += bits.length;
  if (decode(root, bits) === text) intact++;
}
console.log(`bits ${total} intact ${intact}`);
