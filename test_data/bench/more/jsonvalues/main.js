// Parsing: N times, read a JSON text of 60 parcels into a hierarchy of value objects, and query them.

"use strict";

class Vector {
  storage = Array(4).fill(null);
  count = 0;
  /** @param {number} index */
  at(index) { return this.storage[index]; }
  /** @param {unknown} item */
  append(item) {
    if (this.count === this.storage.length) {
      const larger = Array(this.count * 2).fill(null);
      for (let i = 0; i < this.count; i++) larger[i] = this.storage[i];
      this.storage = larger;
    }
    this.storage[this.count++] = item;
  }
  /** @param {(item: any) => void} action */
  forEach(action) {
    for (let i = 0; i < this.count; i++) action(this.storage[i]);
  }
  /** @param {(item: any) => boolean} test */
  indexWhere(test) {
    for (let i = 0; i < this.count; i++) if (test(this.storage[i])) return i;
    return -1;
  }
}

class JsonValue {
  isTrue() { return false; }
  /** @returns {number} */
  asNumber() { throw new Error("not a number"); }
  weight() { return 1; }
}

class JsonLiteral extends JsonValue {
  /** @param {string} word */
  constructor(word) {
    super();
    this.word = word;
  }
  isTrue() { return this.word === "true"; }
}

class JsonNumber extends JsonValue {
  /** @param {string} digits */
  constructor(digits) {
    super();
    this.digits = digits;
  }
  asNumber() { return parseInt(this.digits, 10); }
}

class JsonString extends JsonValue {
  /** @param {string} text */
  constructor(text) {
    super();
    this.text = text;
  }
  weight() { return this.text.length; }
}

class JsonArray extends JsonValue {
  values = new Vector();
  weight() {
    let sum = 1;
    this.values.forEach((value) => { sum += value.weight(); });
    return sum;
  }
}

class JsonObject extends JsonArray {
  names = new Vector();
  /** @param {string} name @param {JsonValue} value */
  add(name, value) {
    this.names.append(name);
    this.values.append(value);
  }
  /** @param {string} name */
  member(name) { return this.values.at(this.names.indexWhere((each) => each === name)); }
}

class Parser {
  index = -1;
  current = "";
  /** @param {string} input */
  constructor(input) {
    this.input = input;
    this.advance();
  }
  advance() {
    this.index++;
    this.current = this.input.substring(this.index, this.index + 1);
  }
  skipSpace() {
    while (this.current === " " || this.current === "\n") this.advance();
  }
  /** @param {string} ch */
  accept(ch) {
    this.skipSpace();
    if (this.current !== ch) return false;
    this.advance();
    return true;
  }
  /** @param {string} ch */
  expect(ch) {
    if (!this.accept(ch)) throw new Error(`expected ${ch} at ${this.index}`);
  }
  /** @returns {JsonValue} */
  readValue() {
    this.skipSpace();
    switch (this.current) {
      case "{": return this.readObject();
      case "[": return this.readArray();
      case '"': return new JsonString(this.readString());
      case "t": return this.readLiteral("true");
      case "f": return this.readLiteral("false");
      case "n": return this.readLiteral("null");
      default: return this.readNumber();
    }
  }
  /** @param {string} open @param {string} close @param {() => void} readItem */
  readSequence(open, close, readItem) {
    this.expect(open);
    if (this.accept(close)) return;
    readItem();
    while (this.accept(",")) readItem();
    this.expect(close);
  }
  readArray() {
    const array = new JsonArray();
    this.readSequence("[", "]", () => array.values.append(this.readValue()));
    return array;
  }
  readObject() {
    const object = new JsonObject();
    this.readSequence("{", "}", () => {
      const name = this.readString();
      this.expect(":");
      object.add(name, this.readValue());
    });
    return object;
  }
  /** @param {string} word */
  readLiteral(word) {
    for (let i = 0; i < word.length; i++) this.expect(word[i]);
    return new JsonLiteral(word);
  }
  readNumber() {
    const start = this.index;
    if (this.current === "-") this.advance();
    while (this.current >= "0" && this.current <= "9") this.advance();
    if (this.index === start) throw new Error(`expected a value at ${start}`);
    return new JsonNumber(this.input.substring(start, this.index));
  }
  readString() {
    this.expect('"');
    let text = "", start = this.index;
    while (this.current !== '"') {
      if (this.current === "") throw new Error("unfinished string");
      if (this.current === "\\") {
        text += this.input.substring(start, this.index);
        this.advance();
        text += /** @type {string} */ (this.current) === "n" ? "\n" : this.current;
        start = this.index + 1;
      }
      this.advance();
    }
    text += this.input.substring(start, this.index);
    this.advance();
    return text;
  }
}

function makeDocument() {
  const parcels = [];
  for (let i = 0; i < 60; i++) {
    const note = i % 5 === 0 ? String.raw`"ring \"twice\"\nthen wait"` : "null";
    const head = `{"id": ${i * 7919}, "express": ${i % 3 === 0}, "grams": ${(i * 37) % 900}`;
    const to = `"to": {"street": "Harbour Road ${i}", "place": [${i - 30}, ${i * i}]}`;
    parcels.push(`${head}, ${to}, "tags": ["fragile", "dry", []], "note": ${note}}`);
  }
  return `{"depot": "north", "parcels": [\n${parcels.join(",\n")}]}`;
}

const text = makeDocument();
let weight = 0, grams = 0;
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  const root = /** @type {JsonObject} */ (new Parser(text).readValue());
  weight += root.weight();
  root.member("parcels").values.forEach((/** @type {JsonObject} */ parcel) => {
    if (parcel.member("express").isTrue()) grams += parcel.member("grams").asNumber() + (round % 3);
  });
}
console.log(`length ${text.length} weight ${weight} grams ${grams}`);
