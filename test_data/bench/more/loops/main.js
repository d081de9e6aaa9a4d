// Compiler analysis: find the nested loops of N random control-flow graphs, with union-find and sets.

"use strict";

class Vector {
  storage = Array(2).fill(null);
  size = 0;
  /** @template T @param {T} item */
  append(item) {
    if (this.size === this.storage.length) {
      const larger = Array(this.size * 2).fill(null);
      for (let i = 0; i < this.size; i++) larger[i] = this.storage[i];
      this.storage = larger;
    }
    this.storage[this.size++] = item;
    return item;
  }
  /** @param {number} i */
  at(i) { return this.storage[i]; }
  /** Items that the action appends are visited too. @param {(item: any) => void} action */
  forEach(action) {
    for (let i = 0; i < this.size; i++) action(this.storage[i]);
  }
  /** @param {(item: any) => boolean} test */
  hasSome(test) {
    for (let i = 0; i < this.size; i++) if (test(this.storage[i])) return true;
    return false;
  }
}

class IdentitySet {
  items = new Vector();
  /** @param {Region} item */
  add(item) {
    if (!this.items.hasSome((each) => each === item)) this.items.append(item);
  }
  size() { return this.items.size; }
  /** @param {(item: Region) => void} action */
  forEach(action) { this.items.forEach(action); }
}

class Entry {
  /** @param {Block} key @param {Region} value @param {Entry | null} next */
  constructor(key, value, next) {
    this.key = key;
    this.value = value;
    this.next = next;
  }
}

class Dictionary {
  buckets = Array(16).fill(null);
  size = 0;
  /** @param {Block} key */
  at(key) {
    for (let entry = this.buckets[key.hash() % this.buckets.length]; entry !== null; entry = entry.next) {
      if (entry.key === key) return entry.value;
    }
    return null;
  }
  /** The key must be new. @param {Block} key @param {Region} value */
  atPut(key, value) {
    if (this.size === this.buckets.length) this.grow();
    const slot = key.hash() % this.buckets.length;
    this.buckets[slot] = new Entry(key, value, this.buckets[slot]);
    this.size++;
  }
  grow() {
    const old = this.buckets;
    this.buckets = Array(old.length * 2).fill(null);
    this.size = 0;
    for (const head of old) {
      for (let entry = head; entry !== null; entry = entry.next) this.atPut(entry.key, entry.value);
    }
  }
}

class Block {
  successors = new Vector();
  predecessors = new Vector();
  /** @param {number} id */
  constructor(id) { this.id = id; }
  hash() { return (this.id * 40503) % 65521; }
  /** @param {Block} target */
  jumpTo(target) {
    this.successors.append(target);
    target.predecessors.append(this);
    return target;
  }
}

const generator = {
  seed: 17,
  blocks: new Vector(),
  /** @param {number} limit */
  random(limit) {
    this.seed = (this.seed * 48271) % 2147483647;
    return this.seed % limit;
  },
  block() { return this.blocks.append(new Block(this.blocks.size)); },
  /**
   * Adds a statement after a block, and gives the block in which it ends.
   * @param {Block} before @param {number} depth @returns {Block}
   */
  statement(before, depth) {
    const start = before.jumpTo(this.block());
    if (depth === 0) return start;
    const choice = this.random(3);
    let end = this.statement(start, depth - 1);
    if (choice === 0) return this.statement(start, depth - 1).jumpTo(end.jumpTo(this.block()));
    end = this.statement(end, depth - 1);
    if (choice === 1) end.jumpTo(start);
    return end;
  },
  graph() {
    this.blocks = new Vector();
    const entry = this.block();
    let end = entry;
    for (let i = 0; i < 10; i++) end = this.statement(end, 4);
    for (let i = 0; i < 3; i++) {
      const source = this.random(this.blocks.size - 20);
      this.blocks.at(source).jumpTo(this.blocks.at(source + 1 + this.random(19)));
    }
    return entry;
  },
};

class Region {
  /** @type {Region | null} */
  parent = null;
  height = 0;
  backEdges = new Vector();
  entries = new IdentitySet();
  /** @param {Block} block @param {number} number */
  constructor(block, number) {
    this.block = block;
    this.number = number;
    this.last = number;
  }
  /** @param {Region} other */
  isAncestorOf(other) { return this.number <= other.number && other.number <= this.last; }
  /** @returns {Region} */
  find() { return this.parent === null ? this : (this.parent = this.parent.find()); }
}

class LoopFinder {
  regions = new Vector();
  regionOf = new Dictionary();
  /** @param {Block} entry */
  constructor(entry) { this.search(entry); }
  /** @param {Block} block */
  search(block) {
    const region = this.regions.append(new Region(block, this.regions.size));
    this.regionOf.atPut(block, region);
    block.successors.forEach((next) => { if (this.regionOf.at(next) === null) this.search(next); });
    region.last = this.regions.size - 1;
  }
  /** @param {(header: Region, size: number, reducible: boolean) => void} report */
  loopsDo(report) {
    this.regions.forEach((/** @type {Region} */ region) => {
      region.block.predecessors.forEach((block) => {
        const source = this.regionOf.at(block);
        if (region.isAncestorOf(source)) region.backEdges.append(source);
        else region.entries.add(source);
      });
    });
    for (let i = this.regions.size - 1; i >= 0; i--) {
      const /** @type {Region} */ header = this.regions.at(i), body = new IdentitySet();
      let reducible = true;
      header.backEdges.forEach((source) => body.add(source.find()));
      body.forEach((member) => {
        member.entries.forEach((source) => {
          const outer = source.find();
          if (!header.isAncestorOf(outer)) {
            reducible = false;
            header.entries.add(outer);
          } else if (outer !== header) {
            body.add(outer);
          }
        });
      });
      body.forEach((member) => {
        member.parent = header;
        header.height = Math.max(header.height, member.height + 1);
      });
      if (body.size() > 0) report(header, body.size(), reducible);
    }
  }
}

let found = 0, irreducible = 0, members = 0, heights = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  new LoopFinder(generator.graph()).loopsDo((header, size, reducible) => {
    found++;
    members += size;
    heights += header.height;
    if (!reducible) irreducible++;
  });
}
console.log(`loops ${found} irreducible ${irreducible} members ${members} heights ${heights}`);
