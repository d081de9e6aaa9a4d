// Long arithmetic: N times, compute a large factorial, Fibonacci number and binomial coefficient in base 10,000.

"use strict";

const BASE = 10000;

/** @param {number[]} limbs */
function trimmed(limbs) {
  while (limbs.length > 1 && limbs[limbs.length - 1] === 0) limbs.pop();
  return limbs;
}

/** @param {number[]} a @param {number[]} b */
function add(a, b) {
  const sum = [];
  let carry = 0;
  for (let i = 0, length = Math.max(a.length, b.length); i < length; i++) {
    carry += (a[i] ?? 0) + (b[i] ?? 0);
    sum.push(carry % BASE);
    carry = Math.floor(carry / BASE);
  }
  if (carry > 0) sum.push(carry);
  return sum;
}

/** @param {number[]} a @param {number[]} b */
function multiply(a, b) {
  const product = Array(a.length + b.length).fill(0);
  for (let i = 0; i < a.length; i++) {
    let carry = 0;
    for (let j = 0; j < b.length; j++) {
      const cell = product[i + j] + a[i] * b[j] + carry;
      product[i + j] = cell % BASE;
      carry = Math.floor(cell / BASE);
    }
    product[i + b.length] = carry;
  }
  return trimmed(product);
}

/** @param {number[]} a @param {number} divisor */
function divide(a, divisor) {
  const quotient = Array(a.length).fill(0);
  let rest = 0;
  for (let i = a.length - 1; i >= 0; i--) {
    rest = rest * BASE + a[i];
    quotient[i] = Math.floor(rest / divisor);
    rest %= divisor;
  }
  return trimmed(quotient);
}

/** @param {number} low @param {number} high @returns {number[]} */
function rangeProduct(low, high) {
  if (low === high) return [low];
  const middle = (low + high) >> 1;
  return multiply(rangeProduct(low, middle), rangeProduct(middle + 1, high));
}

/** Gives the Fibonacci numbers n - 1 and n. @param {number} n @returns {number[][]} */
function fibonacci(n) {
  if (n === 1) return [[0], [1]];
  const [a, b] = fibonacci(n >> 1);
  const odd = add(multiply(a, a), multiply(b, b));
  const even = multiply(b, add(add(a, a), b));
  return n % 2 === 0 ? [odd, even] : [even, add(odd, even)];
}

/** @param {number} n @param {number} k */
function binomial(n, k) {
  let result = [1];
  for (let i = 1; i <= k; i++) result = divide(multiply([n - k + i], result), i);
  return result;
}

let limbs = 0, digest = 0;
for (let round = 0, rounds = Number(process.argv[2]); round < rounds; round++) {
  const n = 800 + (round % 50);
  for (const number of [rangeProduct(1, n), fibonacci(10 * n)[1], binomial(n, 300)]) {
    limbs += number.length;
    for (const limb of number) digest = (digest * 7 + limb) % 1000003;
  }
}
console.log(`limbs ${limbs} digest ${digest}`);
