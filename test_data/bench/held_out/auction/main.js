// Simulation: N days on which traders with different strategies bid for lots.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 1861;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

class Lot {
  /** @param {number} worth @param {number} rarity */
  constructor(worth, rarity) {
    this.worth = worth;
    this.rarity = rarity;
  }
}

/** @typedef {(lot: Lot, won: number) => number} Strategy */

class Trader {
  /** @param {Strategy} strategy */
  constructor(strategy) {
    this.cash = 10000;
    this.won = 0;
    this.strategy = strategy;
  }

  /** @param {Lot} lot */
  bid(lot) { return Math.min(this.cash, this.strategy(lot, this.won)); }
}

/** @param {number} style @returns {Strategy} */
function strategy(style) {
  const margin = 5 + below(20);
  if (style === 0) return (lot) => lot.worth - margin;
  if (style === 1) return (lot) => (lot.worth >> 1) + lot.rarity * margin;
  return (lot, won) => lot.worth + margin - (won % 40);
}

const traders = [];
let turnover = 0;
for (let i = 0; i < 40; i++) traders.push(new Trader(strategy(i % 3)));
for (let day = 0; day < rounds; day++) {
  const lots = [];
  for (let i = 0; i < 25; i++) lots.push(new Lot(100 + below(400), below(10)));
  for (const lot of lots) {
    let winner = null, best = 0, second = 0;
    for (const trader of traders) {
      const bid = trader.bid(lot);
      if (bid > best) {
        second = best;
        best = bid;
        winner = trader;
      } else if (bid > second) {
        second = bid;
      }
    }
    if (winner === null) continue;
    winner.cash -= second;
    winner.won++;
    turnover += second;
  }
  traders.forEach((trader) => { trader.cash += 180; });
}
console.log(`turnover ${turnover} most won ${traders.reduce((most, trader) => Math.max(most, trader.won), 0)}`);
