// A leaderboard: N score changes in a skip list that is ordered by a comparison closure.

"use strict";

let rngState = 4242;

/** @param {number} bound */
function nextRandom(bound) {
  rngState = (rngState * 48271) % 2147483647;
  return rngState % bound;
}

class SkipNode {
  /** @param {any} item @param {number} height */
  constructor(item, height) {
    this.item = item;
    /** @type {(SkipNode | null)[]} */
    this.forward = Array(height).fill(null);
  }
}

/** @template T */
class SkipList {
  /** @param {(a: T, b: T) => number} compare */
  constructor(compare) {
    this.head = new SkipNode(null, 12);
    this.size = 0;
    this.compare = compare;
  }

  /** The last node before `item` on each level, the lowest first. @param {T} item */
  predecessors(item) {
    const path = [];
    let node = this.head;
    let level = this.head.forward.length - 1;
    while (level >= 0) {
      const next = node.forward[level];
      if (next !== null && this.compare(next.item, item) < 0) {
        node = next;
      } else {
        path.push(node);
        level--;
      }
    }
    return path.reverse();
  }

  /** @param {T} item */
  insert(item) {
    const path = this.predecessors(item);
    let height = 1;
    while (height < path.length && nextRandom(3) === 0) height++;
    const node = new SkipNode(item, height);
    for (let level = 0; level < height; level++) {
      node.forward[level] = path[level].forward[level];
      path[level].forward[level] = node;
    }
    this.size++;
  }

  /** @param {T} item */
  remove(item) {
    const path = this.predecessors(item);
    const node = path[0].forward[0];
    if (node === null || this.compare(node.item, item) !== 0) return false;
    for (let level = 0; level < node.forward.length; level++) path[level].forward[level] = node.forward[level];
    this.size--;
    return true;
  }

  /** Visits the items from `first` on, until `visit` gives false. @param {T} first @param {(item: T) => boolean} visit */
  scan(first, visit) {
    let node = this.predecessors(first)[0].forward[0];
    while (node !== null && visit(node.item)) node = node.forward[0];
  }
}

/** @param {number} rounds */
function main(rounds) {
  /** @type {SkipList<{ id: number, score: number }>} */
  const board = new SkipList((a, b) => b.score - a.score || a.id - b.id);
  const players = [];
  for (let id = 0; id < 5000; id++) {
    const player = { id, score: nextRandom(1000) };
    players.push(player);
    board.insert(player);
  }

  let rivalSum = 0;
  for (let round = 0; round < rounds; round++) {
    const player = players[nextRandom(players.length)];
    board.remove(player);
    player.score += nextRandom(41) - 15;
    board.insert(player);
    if (round % 4 === 0) {
      let seen = 0;
      board.scan(player, (rival) => {
        rivalSum = (rivalSum + rival.id) % 1000000007;
        return ++seen < 10;
      });
    }
  }

  const leader = board.head.forward[0]?.item;
  console.log(`leader ${leader.id} with ${leader.score} of ${board.size}`);
  console.log(`rivals ${rivalSum}`);
}

main(Number(process.argv[2]));
