// Agent-based model: N days of an epidemic among 3,000 people who wander about a town.

"use strict";

/**
 * @typedef {{ kind: "susceptible" } | { kind: "exposed", days: number } | { kind: "immune", days: number }
 *   | { kind: "infectious", daysLeft: number, strength: number }} Health
 */

/** @type {Health} */
const SUSCEPTIBLE = { kind: "susceptible" };

let state = 2718;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 69069) + 12345) | 0;
  return (state >>> 16) % limit;
}

class Position {
  /** @param {number} x @param {number} y */
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }

  /** @param {number} dx @param {number} dy @param {number} size */
  moved(dx, dy, size) {
    return new Position((this.x + dx + size) % size, (this.y + dy + size) % size);
  }

  block() { return `${Math.floor(this.x / 8)}:${Math.floor(this.y / 8)}`; }
}

class Person {
  /** @param {Position} position @param {Health} health */
  constructor(position, health) {
    this.position = position;
    this.health = health;
  }
}

/** @param {Health} health @param {number} exposure @returns {Health} */
function nextDay(health, exposure) {
  switch (health.kind) {
    case "susceptible":
      return exposure > 0 && below(100) < exposure ? { kind: "exposed", days: 2 + below(3) } : health;
    case "exposed":
      if (health.days > 0) return { kind: "exposed", days: health.days - 1 };
      return { kind: "infectious", daysLeft: 6, strength: 2 + below(6) };
    case "infectious":
      if (health.daysLeft > 0) return { kind: "infectious", daysLeft: health.daysLeft - 1, strength: health.strength };
      return { kind: "immune", days: 20 + below(40) };
    case "immune":
      return health.days > 0 ? { kind: "immune", days: health.days - 1 } : SUSCEPTIBLE;
  }
}

class Town {
  size = 240;
  /** @type {Person[]} */ people = [];

  /** @param {number} population */
  constructor(population) {
    for (let i = 0; i < population; i++) {
      /** @type {Health} */
      const health = i % 100 === 0 ? { kind: "exposed", days: 0 } : SUSCEPTIBLE;
      this.people.push(new Person(new Position(below(this.size), below(this.size)), health));
    }
  }

  /** Gives the number of people who are infectious. */
  step() {
    /** @type {Map<string, number>} */
    const exposure = new Map();
    let infectious = 0;
    for (const person of this.people) {
      person.position = person.position.moved(below(9) - 4, below(9) - 4, this.size);
      if (person.health.kind === "infectious") {
        const block = person.position.block();
        exposure.set(block, (exposure.get(block) ?? 0) + person.health.strength * 4);
        infectious++;
      }
    }
    for (const person of this.people) {
      person.health = nextDay(person.health, exposure.get(person.position.block()) ?? 0);
    }
    return infectious;
  }
}

const town = new Town(3000);
const days = Number(process.argv[2]);
let peak = 0, peakDay = 0, sickDays = 0;
for (let day = 0; day < days; day++) {
  const infectious = town.step();
  sickDays += infectious;
  if (infectious > peak) {
    peak = infectious;
    peakDay = day;
  }
}
console.log(`peak ${peak} on day ${peakDay}`);
console.log(`sick days ${sickDays}`);
