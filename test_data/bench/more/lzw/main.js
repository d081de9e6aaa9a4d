// Compression: pack N generated documents with LZW, unpack them again, and check that nothing changed.

"use strict";

const ALPHABET = "abcdefghijklmnopqrstuvwxyz .";
const TABLE_LIMIT = 4096;

/** @param {number} seed @returns {(limit: number) => number} */
function makeRandom(seed) {
  return (limit) => {
    seed = (Math.imul(seed, 69069) + 1) | 0;
    return (seed >>> 16) % limit;
  };
}

/** @param {(limit: number) => number} random @param {number} sentenceCount */
function makeDocument(random, sentenceCount) {
  const syllables = "ka ri mo ta ne shi lo ven dar qu ix ol the and ing er".split(" ");
  const sentences = [];
  for (let s = 0; s < sentenceCount; s++) {
    const words = [];
    for (let w = 4 + random(8); w > 0; w--) {
      let word = "";
      for (let y = 1 + random(3); y > 0; y--) {
        word += syllables[random(syllables.length)];
      }
      words.push(word);
    }
    sentences.push(words.join(" ") + ".");
  }
  return sentences.join(" ");
}

/** @param {string} text */
function compress(text) {
  const table = new Map([...ALPHABET].map((letter, i) => [letter, i]));
  const codes = [];
  let phrase = "";
  for (let i = 0; i < text.length; i++) {
    const longer = phrase + text[i];
    if (table.has(longer)) {
      phrase = longer;
    } else {
      codes.push(table.get(phrase) ?? 0);
      if (table.size < TABLE_LIMIT) {
        table.set(longer, table.size);
      }
      phrase = text[i];
    }
  }
  codes.push(table.get(phrase) ?? 0);
  return codes;
}

/** @param {number[]} codes */
function decompress(codes) {
  const table = ALPHABET.split("");
  let previous = table[codes[0]];
  const pieces = [previous];
  for (let i = 1; i < codes.length; i++) {
    const code = codes[i];
    if (code > table.length) {
      throw new Error(`bad code ${code}`);
    }
    const entry = code < table.length ? table[code] : previous + previous[0];
    pieces.push(entry);
    if (table.length < TABLE_LIMIT) {
      table.push(previous + entry[0]);
    }
    previous = entry;
  }
  return pieces.join("");
}

const random = makeRandom(99);
let plainBytes = 0;
let packedBytes = 0;
let intact = 0;
for (let left = Number(process.argv[2]); left > 0; left--) {
  const text = makeDocument(random, 400);
  const codes = compress(text);
  if (decompress(codes) === text) {
    intact++;
  }
  plainBytes += text.length;
  packedBytes += Math.ceil((codes.length * 12) / 8);
}
console.log(`plain ${plainBytes} packed ${packedBytes} intact ${intact}`);
