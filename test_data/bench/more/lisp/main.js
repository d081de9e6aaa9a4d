// Tree-walking interpreter: N calls of a small Lisp program, with lists as arrays and scopes as maps.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

class Scope {
  /** @param {any} outer */
  constructor(outer) {
    /** @type {Map<string, any>} */
    this.names = new Map();
    this.outer = outer;
  }

  /** @param {string} name @returns {any} */
  find(name) {
    if (this.names.has(name)) return this.names.get(name);
    return this.outer.find(name);
  }
}

/** @param {string[]} tokens @returns {any} */
function read(tokens) {
  const token = tokens.shift();
  if (token !== "(") return Number.isNaN(Number(token)) ? token : Number(token);
  const list = [];
  while (tokens[0] !== ")") list.push(read(tokens));
  tokens.shift();
  return list;
}

/** @param {any} form @param {Scope} scope @returns {any} */
function evaluate(form, scope) {
  if (typeof form === "number") return form;
  if (typeof form === "string") return scope.find(form);
  const head = form[0];
  if (head === "if") return evaluate(evaluate(form[1], scope) ? form[2] : form[3], scope);
  if (head === "define") {
    scope.names.set(form[1], evaluate(form[2], scope));
    return 0;
  }
  if (head === "lambda") {
    return (/** @type {any[]} */ values) => {
      const inner = new Scope(scope);
      for (let i = 0; i < values.length; i++) inner.names.set(form[1][i], values[i]);
      return evaluate(form[2], inner);
    };
  }
  const callee = evaluate(head, scope);
  const values = [];
  for (let i = 1; i < form.length; i++) values.push(evaluate(form[i], scope));
  return callee(values);
}

/** @param {string} text @param {Scope} scope */
function run(text, scope) {
  const tokens = text.replaceAll("(", " ( ").replaceAll(")", " ) ").split(" ").filter((token) => token !== "");
  return evaluate(read(tokens), scope);
}

const root = new Scope(null);
root.names.set("+", (/** @type {any} */ v) => v[0] + v[1]);
root.names.set("-", (/** @type {any} */ v) => v[0] - v[1]);
root.names.set("<", (/** @type {any} */ v) => v[0] < v[1]);
run("(define fibonacci (lambda (n) (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2))))))", root);
let total = 0;
for (let round = Number(process.argv[2]); round > 0; round--) total += run(`(fibonacci ${10 + below(5)})`, root);
console.log(`total ${total}`);
