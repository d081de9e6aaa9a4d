// Prefix tree: N times, insert random words, and count and spell the completions of prefixes.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class TrieNode {
  children = new Map();
  count = 0;
}

class Trie {
  root = new TrieNode();

  /** @param {string} text */
  insert(text) {
    let node = this.root;
    for (let i = 0; i < text.length; i++) {
      const ch = text[i];
      if (!node.children.has(ch)) node.children.set(ch, new TrieNode());
      node = node.children.get(ch);
    }
    node.count++;
  }

  /** @param {string} prefix */
  complete(prefix) {
    let node = this.root;
    for (let i = 0; i < prefix.length; i++) {
      node = node.children.get(prefix[i]);
      if (node === undefined) return [];
    }
    /** @type {string[]} */
    const found = [];
    this.collect(node, prefix, found);
    return found;
  }

  /** @param {TrieNode} node @param {string} text @param {string[]} found */
  collect(node, text, found) {
    if (node.count > 0) found.push(text);
    for (const letter of [...node.children.keys()].sort()) this.collect(node.children.get(letter), text + letter, found);
  }
}

/** @param {number} length */
function word(length) {
  let text = "";
  for (let i = 0; i < length; i++) text += "etaoinshrdlu"[below(12)];
  return text;
}

let words = 0;
let letters = 0;
for (let round = Number(process.argv[2]); round > 0; round--) {
  const trie = new Trie();
  for (let i = 0; i < 3000; i++) trie.insert(word(3 + below(7)));
  for (let i = 0; i < 300; i++) {
    const found = trie.complete(word(3));
    words += found.length;
    letters += found[0]?.length ?? 0;
  }
}
console.log(`words ${words} letters ${letters}`);
