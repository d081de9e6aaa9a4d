// Logic simulation: N clock cycles of a 16-bit accumulator and a shift register, built from single gates.

"use strict";

class Wire {
  level = false;
  toggles = 0;

  isHigh() { return this.level; }
  getToggles() { return this.toggles; }

  /** @param {boolean} level */
  drive(level) {
    if (level !== this.level) {
      this.level = level;
      this.toggles++;
    }
  }
}

class Gate {
  /** @param {Wire} left @param {Wire} right @param {Wire} output */
  constructor(left, right, output) {
    this.left = left;
    this.right = right;
    this.output = output;
  }

  /** @param {boolean} _a @param {boolean} _b @returns {boolean} */
  compute(_a, _b) { throw new Error("abstract"); }

  update() {
    this.output.drive(this.compute(this.left.isHigh(), this.right.isHigh()));
  }
}

class AndGate extends Gate {
  /** @param {boolean} a @param {boolean} b */
  compute(a, b) { return a && b; }
}

class OrGate extends Gate {
  /** @param {boolean} a @param {boolean} b */
  compute(a, b) { return a || b; }
}

class XorGate extends Gate {
  /** @param {boolean} a @param {boolean} b */
  compute(a, b) { return a !== b; }
}

class XnorGate extends Gate {
  /** @param {boolean} a @param {boolean} b */
  compute(a, b) { return a === b; }
}

class FlipFlop {
  /** @param {Wire} input @param {Wire} output */
  constructor(input, output) {
    this.input = input;
    this.output = output;
    this.held = false;
  }

  sample() { this.held = this.input.isHigh(); }
  commit() { this.output.drive(this.held); }
}

class Circuit {
  /** @type {Wire[]} */ wires = [];
  /** @type {Gate[]} */ gates = [];
  /** @type {FlipFlop[]} */ flipFlops = [];

  newWire() {
    const wire = new Wire();
    this.wires.push(wire);
    return wire;
  }

  /** @param {number} width */
  newBus(width) { return Array.from({ length: width }, () => this.newWire()); }

  /** @param {Gate} gate */
  add(gate) {
    this.gates.push(gate);
    return gate.output;
  }

  /** @param {Wire} input @param {Wire} output */
  latch(input, output) { this.flipFlops.push(new FlipFlop(input, output)); }

  tick() {
    for (const gate of this.gates) gate.update();
    for (const flipFlop of this.flipFlops) flipFlop.sample();
    for (const flipFlop of this.flipFlops) flipFlop.commit();
  }

  totalToggles() { return this.wires.reduce((total, wire) => total + wire.getToggles(), 0); }
}

/** @param {Circuit} circuit */
function buildNoise(circuit) {
  const bus = circuit.newBus(16);
  const upper = circuit.add(new XorGate(bus[15], bus[14], circuit.newWire()));
  const lower = circuit.add(new XorGate(bus[12], bus[3], circuit.newWire()));
  circuit.latch(circuit.add(new XnorGate(upper, lower, circuit.newWire())), bus[0]);
  for (let i = 1; i < 16; i++) circuit.latch(bus[i - 1], bus[i]);
  return bus;
}

/** @param {Circuit} circuit @param {Wire[]} input */
function buildAccumulator(circuit, input) {
  const total = circuit.newBus(16);
  let carry = circuit.newWire();
  for (let i = 0; i < 16; i++) {
    const half = circuit.add(new XorGate(input[i], total[i], circuit.newWire()));
    const both = circuit.add(new AndGate(input[i], total[i], circuit.newWire()));
    const passed = circuit.add(new AndGate(half, carry, circuit.newWire()));
    circuit.latch(circuit.add(new XorGate(half, carry, circuit.newWire())), total[i]);
    carry = circuit.add(new OrGate(both, passed, circuit.newWire()));
  }
  return total;
}

/** @param {Wire[]} bus */
function readBus(bus) {
  let value = 0;
  for (let i = bus.length - 1; i >= 0; i--) value = value * 2 + (bus[i].isHigh() ? 1 : 0);
  return value;
}

/** @param {number} cycles */
function main(cycles) {
  const circuit = new Circuit();
  const total = buildAccumulator(circuit, buildNoise(circuit));
  let checksum = 0;
  for (let cycle = 0; cycle < cycles; cycle++) {
    circuit.tick();
    checksum = (checksum * 31 + readBus(total)) % 1000003;
  }
  console.log(`accumulator ${readBus(total)} checksum ${checksum}`);
  console.log(`toggles ${circuit.totalToggles()}`);
}

main(Number(process.argv[2]));
