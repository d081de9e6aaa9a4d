// Data script: make N comma-separated sales lines, split them, and total them by three keys.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @param {number} count */
function makeLines(count) {
  const regions = ["north", "south", "east", "west", "central", "overseas"];
  const goods = ["bolt", "cable", "drill", "glue", "hammer", "ladder", "paint", "saw"];
  const lines = [];
  for (let id = 0; id < count; id++) {
    const region = regions[below(regions.length)];
    const product = `${goods[below(goods.length)]}-${below(40)}`;
    const customer = `C${below(5000)}`;
    const quantity = 1 + below(12);
    const cents = 99 + below(9000);
    lines.push(`${id},${region},${product},${customer},${quantity},${cents}`);
  }
  return lines;
}

/** @param {Map<string, number>} totals @param {string} key @param {number} amount */
function add(totals, key, amount) {
  totals.set(key, (totals.get(key) ?? 0) + amount);
}

/** @param {string} title @param {Map<string, number>} totals */
function report(title, totals) {
  const keys = [...totals.keys()].sort();
  let best = "";
  let most = 0;
  let hash = 0;
  for (const key of keys) {
    const total = totals.get(key) ?? 0;
    hash = (hash * 31 + total) % 1000003;
    if (total > most) {
      best = key;
      most = total;
    }
  }
  console.log(`${title} ${keys.length} best ${best} ${most} hash ${hash}`);
}

const byRegion = new Map();
const byProduct = new Map();
const byCustomer = new Map();
for (const line of makeLines(Number(process.argv[2]))) {
  const fields = line.split(",");
  const amount = Number(fields[4]) * Number(fields[5]);
  add(byRegion, fields[1], amount);
  add(byProduct, fields[2], amount);
  add(byCustomer, fields[3], amount);
}
report("regions", byRegion);
report("products", byProduct);
report("customers", byCustomer);
