// Constraint solving: N times, build a chain and a fan of one-way constraints, and edit their ends.

"use strict";

const REQUIRED = 0, PREFERRED = 1, DEFAULT = 2, WEAKEST = 3;

class Vector {
  storage = Array(2).fill(null);
  first = 0;
  last = 0;
  /** @param {unknown} item */
  append(item) {
    if (this.last === this.storage.length) {
      const larger = Array(2 * this.last).fill(null);
      for (let i = this.first; i < this.last; i++) larger[i] = this.storage[i];
      this.storage = larger;
    }
    this.storage[this.last++] = item;
    return this;
  }
  isEmpty() { return this.first === this.last; }
  removeFirst() { return this.storage[this.first++]; }
  /** @param {unknown} item */
  remove(item) {
    let kept = this.first;
    this.forEach((each) => { if (each !== item) this.storage[kept++] = each; });
    this.last = kept;
  }
  /** @param {(item: any) => void} action */
  forEach(action) {
    for (let i = this.first; i < this.last; i++) action(this.storage[i]);
  }
  /** @param {(item: any) => boolean} test */
  hasSome(test) {
    for (let i = this.first; i < this.last; i++) if (test(this.storage[i])) return true;
    return false;
  }
}

class Variable {
  constraints = new Vector();
  /** @type {Constraint | null} */
  source = null;
  mark = 0;
  stay = true;
  walk = WEAKEST;
  /** @param {number} value */
  constructor(value) { this.value = value; }
  /** @param {(c: Constraint) => void} action */
  consumersDo(action) {
    this.constraints.forEach((c) => { if (c.output !== null && c !== this.source) action(c); });
  }
}

class Constraint {
  /** @type {any} */
  output = null;
  /** @param {number} strength @param {Vector} variables */
  constructor(strength, variables) {
    this.strength = strength;
    this.variables = variables;
  }
  install() {
    this.variables.forEach((v) => v.constraints.append(this));
    planner.add(this);
    return this;
  }
  isEdit() { return false; }
  execute() {}
  walkStrength() { return this.strength; }
  /** @param {number} _mark @returns {Variable} */
  candidate(_mark) { throw new Error("abstract"); }
  /** @param {number} mark */
  inputsKnown(mark) { return !this.variables.hasSome((v) => v !== this.output && v.mark !== mark && !v.stay); }
  recalculate() {
    let stay = !this.isEdit();
    this.variables.forEach((v) => { if (v !== this.output && !v.stay) stay = false; });
    this.output.walk = this.walkStrength();
    this.output.stay = stay;
    if (stay) this.execute();
  }
  /** Takes over a variable if it can, and gives the constraint that loses it. @param {number} mark */
  satisfy(mark) {
    const target = this.candidate(mark);
    if (target.mark === mark || this.strength >= target.walk) return null;
    const loser = target.source;
    if (loser !== null) loser.output = null;
    this.output = target;
    target.source = this;
    this.variables.forEach((v) => { v.mark = mark; });
    this.recalculate();
    planner.downstream(target, (c) => c.recalculate());
    return loser;
  }
}

class Stay extends Constraint {
  /** @param {Variable} variable @param {number} strength */
  constructor(variable, strength) {
    super(strength, new Vector().append(variable));
    this.variable = variable;
  }
  candidate() { return this.variable; }
}

class Edit extends Stay {
  isEdit() { return true; }
}

class Equal extends Constraint {
  /** @param {Variable} a @param {Variable} b */
  constructor(a, b) {
    super(REQUIRED, new Vector().append(a).append(b));
    this.a = a;
    this.b = b;
  }
  /** @param {number} mark */
  candidate(mark) { return this.b.mark === mark || (this.a.mark !== mark && this.a.walk > this.b.walk) ? this.a : this.b; }
  input() { return this.output === this.b ? this.a : this.b; }
  walkStrength() { return Math.max(this.strength, this.input().walk); }
  execute() { this.output.value = this.input().value; }
}

class Scale extends Equal {
  /** @param {Variable} a @param {Variable} factor @param {Variable} b */
  constructor(a, factor, b) {
    super(a, b);
    this.factor = factor;
    this.variables.append(factor);
  }
  execute() {
    this.output.value = this.output === this.b ? this.a.value * this.factor.value : Math.trunc(this.b.value / this.factor.value);
  }
}

const planner = {
  mark: 0,
  /** @param {Constraint | null} constraint */
  add(constraint) {
    this.mark++;
    while (constraint !== null) constraint = constraint.satisfy(this.mark);
  },
  /** @param {Variable} start @param {(c: Constraint) => void} action */
  downstream(start, action) {
    const todo = new Vector().append(start);
    while (!todo.isEmpty()) {
      todo.removeFirst().consumersDo((/** @type {Constraint} */ c) => { action(c); todo.append(c.output); });
    }
  },
  /** @param {Edit} edit */
  retract(edit) {
    const freed = edit.variable, idle = new Vector();
    const collect = (/** @type {Variable} */ v) => v.constraints.forEach((c) => { if (c.output === null) idle.append(c); });
    freed.constraints.remove(edit);
    freed.source = null;
    freed.walk = WEAKEST;
    freed.stay = true;
    collect(freed);
    this.downstream(freed, (c) => { c.recalculate(); collect(c.output); });
    idle.forEach((c) => { if (c.output === null) this.add(c); });
  },
  /** @param {Variable} variable @param {number} value @param {number} steps */
  change(variable, value, steps) {
    const edit = new Edit(variable, PREFERRED).install(), plan = new Vector();
    variable.mark = ++this.mark;
    this.downstream(variable, (c) => {
      if (c.inputsKnown(this.mark)) plan.append(c);
      c.output.mark = this.mark;
    });
    for (let step = 0; step < steps; step++) {
      variable.value = value + step;
      plan.forEach((c) => c.execute());
    }
    this.retract(edit);
  },
};

let total = 0;
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  const head = new Variable(0), factor = new Variable(10), results = new Vector();
  let tail = head;
  for (let i = 0; i < 50; i++) {
    const link = new Variable(0), source = new Variable(i), result = new Variable(0);
    new Equal(tail, link).install();
    tail = link;
    new Stay(source, DEFAULT).install();
    new Scale(source, factor, result).install();
    results.append(result);
  }
  new Stay(tail, DEFAULT).install();
  planner.change(head, round, 50);
  results.forEach((result) => planner.change(result, 10 * round + result.value, 1));
  planner.change(factor, (round % 7) + 1, 10);
  total += tail.value;
  results.forEach((result) => { total = (total * 3 + result.value) % 1000003; });
}
console.log(`total ${total} marks ${planner.mark}`);
