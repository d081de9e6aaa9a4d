// An operating system's kernel: six tasks, whose bodies are closures, pass packets for N clock ticks.

"use strict";

const CLOCK = 0, SPOOLER_A = 2, SPOOLER_B = 3, PRINTER_A = 4, PRINTER_B = 5;
const PAGE_SIZE = 4;
const PAGE = 0, SIGNAL = 1;

/** @typedef {Packet | null} Queue */
/** @typedef {(packet: Queue) => Task | null} TaskBody */

class Packet {
  /** @param {Queue} link @param {number} address @param {number} kind */
  constructor(link, address, kind) {
    this.link = link;
    this.address = address;
    this.kind = kind;
    this.datum = 0;
    this.text = Array(PAGE_SIZE).fill(0);
  }

  /** @param {Queue} queue @returns {Packet} */
  appendTo(queue) {
    this.link = null;
    if (queue === null) return this;
    let last = queue;
    while (last.link !== null) last = last.link;
    last.link = this;
    return queue;
  }
}

class TaskState {
  /** @param {Queue} inbox */
  constructor(inbox) {
    this.waiting = true;
    this.held = false;
    this.inbox = inbox;
  }

  isBlocked() { return this.held || (this.waiting && this.inbox === null); }
}

class Task extends TaskState {
  /** @param {Task | null} lower @param {number} id @param {Queue} inbox @param {TaskBody} body */
  constructor(lower, id, inbox, body) {
    super(inbox);
    this.lower = lower;
    this.id = id;
    this.body = body;
  }

  resume() {
    let packet = null;
    if (this.waiting) {
      packet = /** @type {Packet} */ (this.inbox);
      this.inbox = packet.link;
      this.waiting = false;
    }
    return this.body(packet);
  }
}

// A task with a higher id has a higher priority.
class Kernel {
  /** @type {Task[]} */
  tasks = [];
  /** @type {Task | null} */
  top = null;
  /** @type {any} */
  current = null;
  sent = 0;
  holds = 0;

  /** @param {Queue} inbox @param {TaskBody} body */
  spawn(inbox, body) {
    this.top = new Task(this.top, this.tasks.length, inbox, body);
    this.tasks.push(this.top);
    return this.top;
  }

  wait() {
    this.current.waiting = true;
    return this.current;
  }

  hold() {
    this.holds++;
    this.current.held = true;
    return this.current.lower;
  }

  /** @param {number} id */
  release(id) {
    const task = this.tasks[id];
    task.held = false;
    return task.id > this.current.id ? task : this.current;
  }

  /** @param {Packet} packet */
  send(packet) {
    const task = this.tasks[packet.address];
    this.sent++;
    packet.address = this.current.id;
    task.inbox = packet.appendTo(task.inbox);
    return task.id > this.current.id ? task : this.current;
  }

  run() {
    this.current = this.top;
    while (this.current !== null) {
      this.current = this.current.isBlocked() ? this.current.lower : this.current.resume();
    }
  }
}

/** @param {Kernel} kernel @param {number} ticks @returns {TaskBody} */
function clock(kernel, ticks) {
  let noise = 1;
  return () => {
    if (ticks === 0) return kernel.hold();
    ticks--;
    noise = (noise * 75 + 74) % 65537;
    return kernel.release(noise % 2 === 0 ? PRINTER_A : PRINTER_B);
  };
}

/** @param {Kernel} kernel @returns {TaskBody} */
function writer(kernel) {
  let target = SPOOLER_A;
  let letter = 0;
  return (page) => {
    if (page === null) return kernel.wait();
    target = target === SPOOLER_A ? SPOOLER_B : SPOOLER_A;
    page.address = target;
    page.datum = 0;
    for (let i = 0; i < PAGE_SIZE; i++) {
      letter = (letter + 1) % 26;
      page.text[i] = 65 + letter;
    }
    return kernel.send(page);
  };
}

/** @param {Kernel} kernel @returns {TaskBody} */
function spooler(kernel) {
  let /** @type {Queue} */ pages = null, /** @type {Queue} */ signals = null;
  return (packet) => {
    if (packet !== null) {
      if (packet.kind === PAGE) pages = packet.appendTo(pages);
      else signals = packet.appendTo(signals);
    }
    if (pages === null) return kernel.wait();
    const page = pages;
    if (page.datum === PAGE_SIZE) {
      pages = page.link;
      return kernel.send(page);
    }
    if (signals === null) return kernel.wait();
    const signal = signals;
    signals = signal.link;
    signal.datum = page.text[page.datum++];
    return kernel.send(signal);
  };
}

/** @param {Kernel} kernel @param {(code: number) => void} output @returns {TaskBody} */
function printer(kernel, output) {
  let /** @type {Queue} */ busy = null;
  return (signal) => {
    if (signal !== null) {
      busy = signal;
      output(signal.datum);
      return kernel.hold();
    }
    if (busy === null) return kernel.wait();
    const finished = busy;
    busy = null;
    return kernel.send(finished);
  };
}

/** @param {number} count @param {number} address @param {number} kind @returns {Queue} */
function packets(count, address, kind) {
  return count === 0 ? null : new Packet(packets(count - 1, address, kind), address, kind);
}

const kernel = new Kernel();
let printed = 0;
const output = (/** @type {number} */ code) => { printed = (printed * 31 + code) % 1000003; };
kernel.spawn(null, clock(kernel, Number(process.argv[2]))).waiting = false;
kernel.spawn(packets(2, CLOCK, PAGE), writer(kernel));
kernel.spawn(packets(3, PRINTER_A, SIGNAL), spooler(kernel));
kernel.spawn(packets(3, PRINTER_B, SIGNAL), spooler(kernel));
kernel.spawn(null, printer(kernel, output));
kernel.spawn(null, printer(kernel, output));
kernel.run();
console.log(`sent ${kernel.sent} holds ${kernel.holds} printed ${printed}`);
