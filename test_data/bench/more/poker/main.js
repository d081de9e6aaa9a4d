// Card games: shuffle a deck N times, deal ten hands from it, and count them by rank.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

/** @param {{ rank: number, suit: string }[]} hand */
function classify(hand) {
  const counts = Array(13).fill(0);
  for (const card of hand) counts[card.rank]++;
  const groups = counts.filter((count) => count > 1);
  if (groups.length === 2) return groups[0] + groups[1] === 5 ? "full house" : "two pairs";
  if (groups.length === 1) return ["pair", "three", "four"][groups[0] - 2];
  const ranks = hand.map((card) => card.rank).sort((a, b) => a - b);
  const isStraight = ranks[4] - ranks[0] === 4;
  if (hand.every((card) => card.suit === hand[0].suit)) return isStraight ? "straight flush" : "flush";
  return isStraight ? "straight" : "high card";
}

const deck = [], tally = new Map();
for (const suit of ["clubs", "diamonds", "hearts", "spades"]) {
  for (let rank = 0; rank < 13; rank++) deck.push({ rank, suit });
}
for (let round = 0; round < rounds; round++) {
  for (let i = 1; i < 52; i++) {
    const j = below(i + 1);
    /** @type {{ rank: number, suit: string }} */
    const card = deck[i];
    deck[i] = deck[j];
    deck[j] = card;
  }
  for (let seat = 0; seat < 10; seat++) {
    const name = classify(deck.slice(seat * 5, seat * 5 + 5));
    tally.set(name, (tally.get(name) ?? 0) + 1);
  }
}
for (const name of [...tally.keys()].sort()) console.log(`${name} ${tally.get(name)}`);
