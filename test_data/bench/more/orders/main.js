// Events as enum values: N orders pass through subscribers, which keep an immutable list of recent sales.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @typedef {{ head: number, rest: List } | null} List */

/** @param {List} list @param {number} count @returns {List} */
function take(list, count) {
  return list !== null && count > 0 ? { head: list.head, rest: take(list.rest, count - 1) } : null;
}

/** @param {List} list @param {number} start @param {(sum: number, amount: number) => number} step @returns {number} */
function fold(list, start, step) {
  return list === null ? start : fold(list.rest, step(start, list.head), step);
}

class Bus {
  /** @type {((event: any) => void)[]} */
  subscribers = [];

  /** @param {(event: any) => void} handler */
  subscribe(handler) {
    this.subscribers.push(handler);
  }

  /** @param {object} event */
  publish(event) {
    this.subscribers.forEach((handler) => handler(event));
  }
}

const bus = new Bus();
const stock = new Map();
/** @type {List} */
let recent = null;
let refused = 0;
let peak = 0;
bus.subscribe((event) => {
  if (event.kind === "placed") {
    if ((stock.get(event.item) ?? 0) < event.amount) refused++;
    else stock.set(event.item, stock.get(event.item) - event.amount);
  } else if (event.kind === "cancelled") stock.set(event.item, (stock.get(event.item) ?? 0) + 1);
  else if (event.kind === "restocked") stock.set(event.item, (stock.get(event.item) ?? 0) + event.amount);
});
bus.subscribe((event) => {
  if (event.kind === "placed") recent = { head: event.amount, rest: recent };
  else if (event.kind === "tick") {
    recent = take(recent, 20);
    peak = Math.max(peak, fold(recent, 0, (sum, amount) => sum + amount));
  }
});
for (let i = Number(process.argv[2]); i > 0; i--) {
  const item = below(200);
  const choice = below(8);
  if (choice === 0) bus.publish({ kind: "cancelled", item });
  else if (choice === 1) bus.publish({ kind: "restocked", item, amount: 14 });
  else if (choice === 2) bus.publish({ kind: "tick" });
  else bus.publish({ kind: "placed", item, amount: 1 + below(5) });
}
console.log(`refused ${refused} peak ${peak}`);
