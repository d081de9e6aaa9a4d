// Simulation: N steps of cars and lorries that brake, dawdle and change lanes on a ring road.

"use strict";

const rounds = Number(process.argv[2]);
let seed = 2027;

/** @param {number} limit */
function below(limit) {
  seed = ((seed * 48271) % 2147483647) | 0;
  return seed % limit;
}

const LENGTH = 2000;

/** @typedef {(Vehicle | null)[][]} Road */

class Vehicle {
  /** @param {number} lane @param {number} place */
  constructor(lane, place) {
    this.lane = lane;
    this.place = place;
    this.speed = 0;
  }

  limit() { return 5; }
  overtakes() { return true; }

  /** @param {Road} road @param {number} lane */
  gap(road, lane) {
    let free = 0;
    while (free < this.limit() && road[lane][(this.place + free + 1) % LENGTH] === null) free++;
    return free;
  }

  /** @param {Road} road */
  drive(road) {
    road[this.lane][this.place] = null;
    let gap = this.gap(road, this.lane);
    const other = 1 - this.lane;
    if (gap <= this.speed && this.overtakes() && road[other][this.place] === null && this.gap(road, other) > gap) {
      this.lane = other;
      gap = this.gap(road, other);
    }
    this.speed = Math.min(this.speed + 1, gap);
    if (this.speed > 0 && below(10) < 2) this.speed--;
    this.place = (this.place + this.speed) % LENGTH;
    road[this.lane][this.place] = this;
  }
}

class Lorry extends Vehicle {
  /** @override */
  limit() { return 3; }
  /** @override */
  overtakes() { return false; }
}

const road = [Array(LENGTH).fill(null), Array(LENGTH).fill(null)], vehicles = [];
for (let i = 0; i < 500; i++) {
  const vehicle = i % 6 === 0 ? new Lorry(0, i * 4) : new Vehicle(i % 2, i * 4);
  road[vehicle.lane][vehicle.place] = vehicle;
  vehicles.push(vehicle);
}
let distance = 0, standing = 0;
for (let step = 0; step < rounds; step++) {
  for (const vehicle of vehicles) {
    vehicle.drive(road);
    distance += vehicle.speed;
    if (vehicle.speed === 0) standing++;
  }
}
console.log(`distance ${distance} standing ${standing}`);
