// Simulation: N seconds in an office tower, where four elevators carry people between twenty floors.

"use strict";

const FLOORS = 20;
const CAPACITY = 8;
let seed = 31;

/** @param {number} limit */
function random(limit) {
  seed = (seed * 16807) % 2147483647;
  return seed % limit;
}

/** @typedef {{ kind: "idle" | "moving" | "open", left: number }} State */
/** @typedef {{ origin: number, goal: number, since: number }} Rider */

/** @type {State} */
const IDLE = { kind: "idle", left: 0 };

class Elevator {
  floor = 0;
  heading = 1;
  state = IDLE;
  /** @type {Rider[]} */
  riders = [];
  stops = Array(FLOORS).fill(false);
  travelled = 0;

  /** @param {number} floor */
  cost(floor) {
    const detour = (floor - this.floor) * this.heading < 0 && this.state !== IDLE ? FLOORS : 0;
    return Math.abs(floor - this.floor) + detour + 2 * this.riders.length;
  }

  hasStopAhead() {
    for (let floor = this.floor + this.heading; floor >= 0 && floor < FLOORS; floor += this.heading) {
      if (this.stops[floor]) return true;
    }
    return false;
  }

  /** @param {Tower} tower */
  exchange(tower) {
    this.stops[this.floor] = false;
    for (const rider of this.riders) {
      if (rider.goal === this.floor) tower.deliver(rider);
    }
    this.riders = this.riders.filter((rider) => rider.goal !== this.floor);
    const queue = tower.queues[this.floor];
    while (queue.length > 0 && this.riders.length < CAPACITY) {
      const rider = /** @type {Rider} */ (queue.shift());
      this.riders.push(rider);
      this.stops[rider.goal] = true;
    }
  }

  /** @param {Tower} tower @returns {State} */
  decide(tower) {
    if (this.stops[this.floor]) {
      this.exchange(tower);
      return { kind: "open", left: 3 };
    }
    if (!this.hasStopAhead()) this.heading = -this.heading;
    return this.hasStopAhead() ? { kind: "moving", left: 1 } : IDLE;
  }

  /** @param {Tower} tower */
  tick(tower) {
    const { kind, left } = this.state;
    if (left > 0) {
      this.state = { kind, left: left - 1 };
      return;
    }
    if (kind === "moving") {
      this.floor += this.heading;
      this.travelled++;
    }
    this.state = this.decide(tower);
  }
}

class Tower {
  now = 0;
  cars = Array.from({ length: 4 }, () => new Elevator());
  /** @type {Rider[][]} */
  queues = Array.from({ length: FLOORS }, () => []);
  delivered = 0;
  totalTime = 0;
  longest = 0;

  /** @param {Rider} rider */
  deliver(rider) {
    this.delivered++;
    this.totalTime += this.now - rider.since;
    this.longest = Math.max(this.longest, this.now - rider.since);
  }

  /** @param {number} floor */
  dispatch(floor) {
    if (this.cars.some((car) => car.stops[floor] || (car.floor === floor && car.state !== IDLE))) return;
    let best = this.cars[0];
    for (const car of this.cars) {
      if (car.cost(floor) < best.cost(floor)) best = car;
    }
    best.stops[floor] = true;
  }

  tick() {
    this.now++;
    if (random(5) === 0) {
      const origin = random(3) === 0 ? 0 : random(FLOORS);
      const goal = (origin + 1 + random(FLOORS - 1)) % FLOORS;
      this.queues[origin].push({ origin, goal, since: this.now });
    }
    for (let floor = 0; floor < FLOORS; floor++) {
      if (this.queues[floor].length > 0) this.dispatch(floor);
    }
    for (const car of this.cars) car.tick(this);
  }
}

const tower = new Tower();
for (let left = Number(process.argv[2]); left > 0; left--) tower.tick();
console.log(`delivered ${tower.delivered} time ${tower.totalTime} longest ${tower.longest}`);
console.log(`travelled ${tower.cars.map((car) => car.travelled).join(" ")}`);
