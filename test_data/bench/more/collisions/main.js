// Air traffic control: find the near misses of 80 aircraft in N radar frames, with a red-black tree of voxels.

"use strict";

const VOXEL = 8;
const SAFE_DISTANCE = 2;
const AIRSPACE = 120;

class Vector {
  storage = Array(4).fill(null);
  size = 0;

  /** @param {Aircraft} item */
  append(item) {
    if (this.size === this.storage.length) {
      const larger = Array(2 * this.size).fill(null);
      for (let i = 0; i < this.size; i++) larger[i] = this.storage[i];
      this.storage = larger;
    }
    this.storage[this.size++] = item;
  }

  /** @param {(item: Aircraft) => void} action */
  forEach(action) {
    for (let i = 0; i < this.size; i++) action(this.storage[i]);
  }
}

class Vec3 {
  /** @param {number} x @param {number} y @param {number} z */
  constructor(x, y, z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }
  /** @param {Vec3} o */
  plus(o) { return new Vec3(this.x + o.x, this.y + o.y, this.z + o.z); }
  /** @param {Vec3} o */
  minus(o) { return new Vec3(this.x - o.x, this.y - o.y, this.z - o.z); }
  /** @param {number} k */
  times(k) { return new Vec3(this.x * k, this.y * k, this.z * k); }
  /** @param {Vec3} o */
  dot(o) { return this.x * o.x + this.y * o.y + this.z * o.z; }
}

class Voxel {
  /** @param {number} column @param {number} row */
  constructor(column, row) {
    this.column = column;
    this.row = row;
  }
  /** @param {Voxel} other */
  compareTo(other) { return this.column !== other.column ? this.column - other.column : this.row - other.row; }
}

class TreeNode {
  /** @type {any} */ left = null;
  /** @type {any} */ right = null;
  red = true;
  /** @param {Voxel} key @param {Vector} value */
  constructor(key, value) {
    this.key = key;
    this.value = value;
  }
}

const isRed = (/** @type {TreeNode | null} */ node) => node !== null && node.red;

// A red-black tree whose red links lean to the left.
class RedBlackTree {
  /** @type {TreeNode | null} */
  root = null;
  /** @param {Voxel} key */
  at(key) {
    let node = this.root;
    while (node !== null) {
      const order = key.compareTo(node.key);
      if (order === 0) return node.value;
      node = order < 0 ? node.left : node.right;
    }
    return null;
  }
  /** @param {Voxel} key @param {Vector} value */
  atPut(key, value) {
    this.root = this.insert(this.root, key, value);
    this.root.red = false;
  }
  /** @param {TreeNode | null} node @param {Voxel} key @param {Vector} value @returns {TreeNode} */
  insert(node, key, value) {
    if (node === null) return new TreeNode(key, value);
    const order = key.compareTo(node.key);
    if (order < 0) node.left = this.insert(node.left, key, value);
    else if (order > 0) node.right = this.insert(node.right, key, value);
    else node.value = value;
    if (isRed(node.right) && !isRed(node.left)) node = this.rotateLeft(node);
    if (isRed(node.left) && isRed(node.left.left)) node = this.rotateRight(node);
    if (isRed(node.left) && isRed(node.right)) {
      node.red = true;
      node.left.red = false;
      node.right.red = false;
    }
    return node;
  }
  /** @param {TreeNode} node @returns {TreeNode} */
  rotateLeft(node) {
    const top = node.right;
    node.right = top.left;
    top.left = node;
    top.red = node.red;
    node.red = true;
    return top;
  }
  /** @param {TreeNode} node @returns {TreeNode} */
  rotateRight(node) {
    const top = node.left;
    node.left = top.right;
    top.right = node;
    top.red = node.red;
    node.red = true;
    return top;
  }
  /** @param {(value: Vector) => void} action */
  forEach(action) { this.visit(this.root, action); }
  /** @param {TreeNode | null} node @param {(value: Vector) => void} action */
  visit(node, action) {
    if (node === null) return;
    this.visit(node.left, action);
    action(node.value);
    this.visit(node.right, action);
  }
}

class Aircraft {
  /** @param {number} id */
  constructor(id) {
    this.id = id;
    this.position = new Vec3(((id * 37) % 113) + 0.5, ((id * 53) % 109) + 0.25, (id % 4) * 1.5);
    this.velocity = new Vec3((((id * 7) % 11) - 5.5) / 4, (((id * 5) % 13) - 6.5) / 4, 0);
  }
  fly() {
    const p = this.position.plus(this.velocity);
    let v = this.velocity;
    this.position = p;
    if (p.x < 0 || p.x > AIRSPACE) v = new Vec3(-v.x, v.y, v.z);
    if (p.y < 0 || p.y > AIRSPACE) v = new Vec3(v.x, -v.y, v.z);
    this.velocity = v;
  }
  /** @param {(voxel: Voxel) => void} action */
  voxelsDo(action) {
    const a = this.position, b = a.plus(this.velocity), margin = SAFE_DISTANCE / 2;
    const south = Math.floor((Math.min(a.y, b.y) - margin) / VOXEL), north = Math.floor((Math.max(a.y, b.y) + margin) / VOXEL);
    const west = Math.floor((Math.min(a.x, b.x) - margin) / VOXEL), east = Math.floor((Math.max(a.x, b.x) + margin) / VOXEL);
    for (let column = west; column <= east; column++) {
      for (let row = south; row <= north; row++) action(new Voxel(column, row));
    }
  }
  /** @param {Aircraft} other */
  closestApproach(other) {
    const gap = other.position.minus(this.position), drift = other.velocity.minus(this.velocity);
    const speed = drift.dot(drift);
    const time = speed === 0 ? 0 : Math.max(0, Math.min(1, -gap.dot(drift) / speed));
    const nearest = gap.plus(drift.times(time));
    return Math.sqrt(nearest.dot(nearest));
  }
}

const fleet = new Vector();
for (let id = 0; id < 80; id++) fleet.append(new Aircraft(id));
let pairs = 0, alarms = 0, distances = 0;
for (let frames = Number(process.argv[2]); frames > 0; frames--) {
  const voxels = new RedBlackTree();
  fleet.forEach((aircraft) => {
    aircraft.fly();
    aircraft.voxelsDo((voxel) => {
      let inside = voxels.at(voxel);
      if (inside === null) {
        inside = new Vector();
        voxels.atPut(voxel, inside);
      }
      inside.append(aircraft);
    });
  });
  voxels.forEach((inside) => {
    inside.forEach((one) => {
      inside.forEach((other) => {
        if (one.id >= other.id) return;
        pairs++;
        const distance = one.closestApproach(other);
        if (distance < SAFE_DISTANCE) {
          alarms++;
          distances += distance;
        }
      });
    });
  });
}
console.log(`pairs ${pairs} alarms ${alarms} distances ${distances.toFixed(4)}`);
