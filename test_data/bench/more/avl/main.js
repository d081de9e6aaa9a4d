// Balanced trees: N times, fill an AVL tree with random keys, look keys up and walk it in order.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

/** @param {TreeNode | null} node @returns {number} */
function heightOf(node) {
  return node === null ? 0 : node.height;
}

class TreeNode {
  /** @param {number} key @param {number} value */
  constructor(key, value) {
    this.key = key;
    this.value = value;
    this.height = 1;
    /** @type {TreeNode | null} */
    this.left = null;
    /** @type {TreeNode | null} */
    this.right = null;
  }

  /** @returns {TreeNode} */
  update() {
    this.height = 1 + Math.max(heightOf(this.left), heightOf(this.right));
    return this;
  }

  tilt() { return heightOf(this.left) - heightOf(this.right); }

  /** @returns {TreeNode} */
  rotateLeft() {
    const top = /** @type {TreeNode} */ (this.right);
    this.right = top.left;
    top.left = this.update();
    return top.update();
  }

  /** @returns {TreeNode} */
  rotateRight() {
    const top = /** @type {TreeNode} */ (this.left);
    this.left = top.right;
    top.right = this.update();
    return top.update();
  }

  /** @returns {TreeNode} */
  rebalance() {
    const tilt = this.tilt();
    if (tilt > 1) {
      const left = /** @type {TreeNode} */ (this.left);
      if (left.tilt() < 0) this.left = left.rotateLeft();
      return this.rotateRight();
    }
    if (tilt < -1) {
      const right = /** @type {TreeNode} */ (this.right);
      if (right.tilt() > 0) this.right = right.rotateRight();
      return this.rotateLeft();
    }
    return this.update();
  }
}

/** @param {TreeNode | null} node @param {number} key @param {number} value @returns {TreeNode} */
function insert(node, key, value) {
  if (node === null) return new TreeNode(key, value);
  if (key < node.key) node.left = insert(node.left, key, value);
  else if (key > node.key) node.right = insert(node.right, key, value);
  else node.value = value;
  return node.rebalance();
}

/** @param {TreeNode | null} node @param {number} key */
function find(node, key) {
  while (node !== null && node.key !== key) node = key < node.key ? node.left : node.right;
  return node;
}

/** @param {TreeNode | null} node @param {(key: number, value: number) => void} visit */
function walk(node, visit) {
  if (node === null) return;
  walk(node.left, visit);
  visit(node.key, node.value);
  walk(node.right, visit);
}

let found = 0, heights = 0, hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  /** @type {TreeNode | null} */
  let root = null;
  for (let i = 0; i < 5000; i++) {
    root = insert(root, below(20000), i);
    if (i % 500 === 499) walk(root, (key, value) => { hash = (hash * 31 + key + value) % 1000003; });
  }
  for (let i = 0; i < 10000; i++) {
    if (find(root, below(20000)) !== null) found++;
  }
  heights += heightOf(root);
}
console.log(`found ${found}\nheights ${heights}\nhash ${hash}`);
