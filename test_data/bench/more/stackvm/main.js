// Bytecode interpreter: a stack machine counts the Collatz steps of N random numbers.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

const PUSH = 0;
const LOAD = 1;
const STORE = 2;
const ADD = 3;
const MUL = 4;
const DIV = 5;
const MOD = 6;
const GREATER = 7;
const JUMP = 8;
const JUMP_UNLESS = 9;
const HALT = 10;

const COLLATZ = [
  LOAD, 0, PUSH, 1, GREATER, JUMP_UNLESS, 42, // 0: while n > 1
  LOAD, 0, PUSH, 2, MOD, JUMP_UNLESS, 26, // 7: if n is odd
  LOAD, 0, PUSH, 3, MUL, PUSH, 1, ADD, STORE, 0, JUMP, 33, // 14: n = n * 3 + 1
  LOAD, 0, PUSH, 2, DIV, STORE, 0, // 26: else n = n / 2
  LOAD, 1, PUSH, 1, ADD, STORE, 1, JUMP, 0, // 33: steps = steps + 1
  LOAD, 1, HALT, // 42: return steps
];

/** @param {number[]} code @param {number[]} slots */
function run(code, slots) {
  const stack = [0, 0, 0, 0, 0, 0, 0, 0];
  let top = -1;
  let pc = 0;
  for (;;) {
    const op = code[pc++];
    switch (op) {
      case PUSH:
        stack[++top] = code[pc++];
        break;
      case LOAD:
        stack[++top] = slots[code[pc++]];
        break;
      case STORE:
        slots[code[pc++]] = stack[top--];
        break;
      case ADD:
        top--;
        stack[top] += stack[top + 1];
        break;
      case MUL:
        top--;
        stack[top] *= stack[top + 1];
        break;
      case DIV:
        top--;
        stack[top] = Math.trunc(stack[top] / stack[top + 1]);
        break;
      case MOD:
        top--;
        stack[top] %= stack[top + 1];
        break;
      case GREATER:
        top--;
        stack[top] = stack[top] > stack[top + 1] ? 1 : 0;
        break;
      case JUMP:
        pc = code[pc];
        break;
      case JUMP_UNLESS:
        pc = stack[top--] === 0 ? code[pc] : pc + 1;
        break;
      case HALT:
        return stack[top];
      default:
        throw new Error(`bad opcode ${op}`);
    }
  }
}

let total = 0;
let longest = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const steps = run(COLLATZ, [1 + below(50000), 0]);
  total += steps;
  longest = Math.max(longest, steps);
}
console.log(`total ${total}`);
console.log(`longest ${longest}`);
