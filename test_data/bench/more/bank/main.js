// Discrete-event simulation: N customers queue for four tellers, who also take breaks.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {{ time: number, happen(bank: Bank): void }} BankEvent */

class Arrival {
  /** @param {number} time */
  constructor(time) {
    this.time = time;
  }

  /** @param {Bank} bank */
  happen(bank) {
    bank.expected--;
    if (bank.expected > 0) bank.schedule(new Arrival(this.time + 1 + below(20)));
    if (bank.line.length >= 8) bank.lost++;
    else bank.line.push(this.time);
  }
}

class Departure {
  /** @param {number} time @param {number} arrived */
  constructor(time, arrived) {
    this.time = time;
    this.arrived = arrived;
  }

  /** @param {Bank} bank */
  happen(bank) {
    bank.served++;
    bank.spent += this.time - this.arrived;
    if (below(10) === 0) bank.schedule(new BreakOver(this.time + 30));
    else bank.idle++;
  }
}

class BreakOver {
  /** @param {number} time */
  constructor(time) {
    this.time = time;
  }

  /** @param {Bank} bank */
  happen(bank) {
    bank.breaks++;
    bank.idle++;
  }
}

class Bank {
  /** @param {number} customers */
  constructor(customers) {
    /** @type {BankEvent[]} */
    this.agenda = []; // latest event first
    /** @type {number[]} */
    this.line = []; // arrival times of those waiting
    this.idle = 4;
    this.served = 0;
    this.lost = 0;
    this.spent = 0;
    this.breaks = 0;
    this.expected = customers;
  }

  /** @param {BankEvent} event */
  schedule(event) {
    const agenda = this.agenda;
    let i = agenda.length;
    while (i > 0 && agenda[i - 1].time <= event.time) {
      agenda[i] = agenda[i - 1];
      i--;
    }
    agenda[i] = event;
  }

  run() {
    for (let event = this.agenda.pop(); event !== undefined; event = this.agenda.pop()) {
      event.happen(this);
      if (this.idle > 0 && this.line.length > 0) {
        this.idle--;
        this.schedule(new Departure(event.time + 10 + below(55), this.line.shift() ?? 0));
      }
    }
  }
}

const bank = new Bank(Number(process.argv[2]));
bank.schedule(new Arrival(0));
bank.run();
console.log(`served ${bank.served} lost ${bank.lost}`);
console.log(`spent ${bank.spent} breaks ${bank.breaks}`);
