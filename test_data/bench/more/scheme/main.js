// A small Lisp: read a program of list functions, and evaluate its last form N times.

"use strict";

const SOURCE = `(begin
  (define range (lambda (a b) (if (< a b) (cons a (range (+ a 1) b)) nil)))
  (define fold (lambda (f acc xs) (if (empty xs) acc (fold f (f acc (car xs)) (cdr xs)))))
  (define map (lambda (f xs) (if (empty xs) nil (cons (f (car xs)) (map f (cdr xs))))))
  (define gcd (lambda (a b) (if (= b 0) a (gcd b (mod a b)))))
  (define scale (lambda (k) (lambda (x) (* k x))))
  (lambda (n) (fold + 0 (map (lambda (x) (gcd x 360)) (map (scale (+ 1 (mod n 97))) (range 1 60))))))`;

class Env {
  /** @param {Env | null} outer */
  constructor(outer) {
    /** @type {Map<string, any>} */
    this.vars = new Map();
    this.outer = outer;
  }

  /** @param {string} name */
  lookup(name) {
    for (let env = /** @type {Env | null} */ (this); env !== null; env = env.outer) {
      const value = env.vars.get(name);
      if (value !== undefined) return value;
    }
    throw new Error(`unbound: ${name}`);
  }
}

class Lambda {
  /** @param {string[]} params @param {any} body @param {Env} env */
  constructor(params, body, env) {
    this.params = params;
    this.body = body;
    this.env = env;
  }
}

class Pair {
  /** @param {any} car @param {any} cdr */
  constructor(car, cdr) {
    this.car = car;
    this.cdr = cdr;
  }
}

/** @param {string[]} tokens @returns {any} */
function read(tokens) {
  const token = tokens.pop() ?? "";
  if (token !== "(") return /^\d+$/.test(token) ? Number(token) : token;
  const list = [];
  while (tokens[tokens.length - 1] !== ")") list.push(read(tokens));
  tokens.pop();
  return list;
}

/** @param {string} text */
const parse = (text) => read(text.replace(/[()]/g, " $& ").trim().split(/\s+/).reverse());

/** @param {any} f @param {any[]} args @returns {any} */
function apply(f, args) {
  if (!(f instanceof Lambda)) return f(args);
  const env = new Env(f.env);
  for (let i = 0; i < args.length; i++) env.vars.set(f.params[i], args[i]);
  return evaluate(f.body, env);
}

/** @param {any} x @param {Env} env @returns {any} */
function evaluate(x, env) {
  if (typeof x === "string") return env.lookup(x);
  if (typeof x === "number") return x;
  switch (x[0]) {
    case "if":
      return evaluate(evaluate(x[1], env) ? x[2] : x[3], env);
    case "lambda":
      return new Lambda(x[1], x[2], env);
    case "define":
      env.vars.set(x[1], evaluate(x[2], env));
      return null;
    case "begin": {
      let last = null;
      for (let i = 1; i < x.length; i++) last = evaluate(x[i], env);
      return last;
    }
    default: {
      const f = evaluate(x[0], env);
      const args = [];
      for (let i = 1; i < x.length; i++) args.push(evaluate(x[i], env));
      return apply(f, args);
    }
  }
}

/** @type {Record<string, ((a: any[]) => any) | false>} */
const primitives = {
  "+": (a) => a[0] + a[1],
  "*": (a) => a[0] * a[1],
  "<": (a) => a[0] < a[1],
  "=": (a) => a[0] === a[1],
  mod: (a) => a[0] % a[1],
  cons: (a) => new Pair(a[0], a[1]),
  car: (a) => a[0].car,
  cdr: (a) => a[0].cdr,
  empty: (a) => a[0] === false,
  nil: false,
};
const globals = new Env(null);
globals.vars = new Map(Object.entries(primitives));
const program = evaluate(parse(SOURCE), globals);
const rounds = Number(process.argv[2]);
let total = 0;
for (let n = 0; n < rounds; n++) total += apply(program, [n]);
console.log(`total ${total}`);
