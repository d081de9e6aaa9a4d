// Data script: count ranked ballots in N districts by instant runoff, and compare with two other methods.

"use strict";

/** @typedef {{ ranking: string[], postal: boolean, signed: boolean }} Ballot */

const parties = ["Amber", "Blue", "Coral", "Dune", "Emerald", "Fuchsia", "Grey"];
let state = 1815;
/** @param {number} n */
const random = (n) => {
  state = (state * 16807) % 2147483647;
  return state % n;
};

/**
 * Voters favour the parties that are strong in their district, and most rank only a few.
 * @param {string[]} urn
 */
const castBallot = (urn) => {
  /** @type {string[]} */
  const ranking = [];
  for (let draws = 2 + random(7); draws > 0; draws--) {
    const party = urn[random(urn.length)];
    if (!ranking.includes(party)) ranking.push(party);
  }
  return { ranking, postal: random(5) === 0, signed: random(50) !== 0 };
};

/** @param {string[]} names */
const zeroes = (names) => Object.fromEntries(names.map((name) => [name, 0]));

/** @param {string[]} names @param {Record<string, number>} counts */
const strongest = (names, counts) => names.reduce((best, name) => (counts[name] > counts[best] ? name : best));

/** @param {Ballot[]} ballots @param {string[]} standing */
function firstChoices(ballots, standing) {
  const counts = zeroes(standing);
  ballots
    .map((ballot) => ballot.ranking.filter((party) => party in counts))
    .filter((ranking) => ranking.length > 0)
    .forEach((ranking) => counts[ranking[0]]++);
  return counts;
}

/** @param {Ballot[]} ballots @param {string[]} standing @returns {string} */
function runoff(ballots, standing) {
  if (standing.length === 1) return standing[0];
  const counts = firstChoices(ballots, standing);
  const weakest = standing.reduce((worst, party) => (counts[party] < counts[worst] ? party : worst));
  return runoff(ballots, standing.filter((party) => party !== weakest));
}

/** @param {Ballot[]} ballots @param {string[]} standing */
function borda(ballots, standing) {
  const points = zeroes(standing);
  ballots.forEach((ballot) => {
    ballot.ranking.forEach((party, place) => {
      points[party] += standing.length - place;
    });
  });
  return strongest(standing, points);
}

/** @param {number} districts */
function countAll(districts) {
  const seats = { runoff: zeroes(parties), plurality: zeroes(parties), borda: zeroes(parties) };
  let rejected = 0;
  for (let district = 0; district < districts; district++) {
    const urn = parties.flatMap((party) => Array(5 + random(4)).fill(party));
    const cast = [];
    for (let voter = 0; voter < 1500; voter++) cast.push(castBallot(urn));
    const valid = cast.filter((ballot) => !ballot.postal || ballot.signed);
    rejected += cast.length - valid.length;
    seats.runoff[runoff(valid, parties)]++;
    seats.plurality[strongest(parties, firstChoices(valid, parties))]++;
    seats.borda[borda(valid, parties)]++;
  }
  parties.forEach((party) => {
    console.log([party, seats.runoff[party], seats.plurality[party], seats.borda[party]].join(" "));
  });
  console.log(`rejected ${rejected}`);
}

countAll(Number(process.argv[2]));
