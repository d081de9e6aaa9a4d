// Maximum flow: Dinic's algorithm on N random layered networks of 1,202 nodes.

"use strict";

let seed = 20240229;
/** @type {number[]} */ let head = [];
/** @type {number[]} */ let nxt = [];
/** @type {number[]} */ let to = [];
/** @type {number[]} */ let cap = [];
/** @type {number[]} */ let lvl = [];
/** @type {number[]} */ let cur = [];

/** @param {number} n */
function rnd(n) {
  seed = (seed * 48271) % 2147483647;
  return seed % n;
}

/** @param {number} u @param {number} v @param {number} c */
function arc(u, v, c) {
  to.push(v); cap.push(c); nxt.push(head[u]);
  head[u] = to.length - 1;
}

/** @param {number} u @param {number} v @param {number} c */
function edge(u, v, c) {
  arc(u, v, c);
  arc(v, u, 0);
}

/** @param {number} s @param {number} t @param {number} n */
function bfs(s, t, n) {
  lvl = Array(n).fill(-1);
  lvl[s] = 0;
  const q = [s];
  for (let qi = 0; qi < q.length; qi++) {
    const u = q[qi];
    for (let e = head[u]; e !== -1; e = nxt[e]) {
      if (cap[e] > 0 && lvl[to[e]] < 0) {
        lvl[to[e]] = lvl[u] + 1;
        q.push(to[e]);
      }
    }
  }
  return lvl[t] >= 0;
}

/** @param {number} u @param {number} t @param {number} f @returns {number} */
function dfs(u, t, f) {
  if (u === t) return f;
  while (cur[u] !== -1) {
    const e = cur[u], v = to[e];
    if (cap[e] > 0 && lvl[v] === lvl[u] + 1) {
      const d = dfs(v, t, Math.min(f, cap[e]));
      if (d > 0) {
        cap[e] -= d;
        cap[e ^ 1] += d;
        return d;
      }
    }
    cur[u] = nxt[e];
  }
  return 0;
}

/** @param {number} w @param {number} h */
function solve(w, h) {
  const n = w * h + 2, s = n - 2, t = n - 1;
  head = Array(n).fill(-1); nxt = []; to = []; cap = [];
  for (let i = 0; i < w; i++) {
    edge(s, i, 200);
    edge(w * (h - 1) + i, t, 200);
  }
  for (let u = 0; u < w * (h - 1); u++) {
    for (let k = 0; k < 4; k++) {
      const v = (Math.floor(u / w) + 1) * w + rnd(w);
      edge(u, v, 1 + rnd(60));
    }
  }
  let flow = 0;
  while (bfs(s, t, n)) {
    cur = head.slice();
    for (let f; (f = dfs(s, t, 1000000000)) > 0; ) flow += f;
  }
  return flow;
}

let sum = 0, best = 0;
for (let tc = Number(process.argv[2]); tc > 0; tc--) {
  const f = solve(40, 30);
  sum += f;
  best = Math.max(best, f);
}
console.log(`${sum} ${best}`);
