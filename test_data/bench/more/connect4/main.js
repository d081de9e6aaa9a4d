// Game search: the computer plays N games of Connect Four against itself, looking six moves ahead.

"use strict";

const COLUMNS = 7;
const ROWS = 6;
const ORDER = [3, 2, 4, 1, 5, 0, 6];
const DIRECTIONS = [[1, 0], [0, 1], [1, 1], [1, -1]];

class Board {
  /** @type {string[][]} */
  columns = Array.from({ length: COLUMNS }, () => []);
  moves = 0;

  get full() { return this.moves === COLUMNS * ROWS; }
  get player() { return this.moves % 2 === 0 ? "X" : "O"; }

  /** @param {number} c */
  canPlay(c) { return this.columns[c].length < ROWS; }

  /** @param {number} c */
  play(c) {
    this.columns[c].push(this.player);
    this.moves++;
  }

  /** @param {number} c */
  undo(c) {
    this.columns[c].pop();
    this.moves--;
  }

  /** @param {number} c @param {number} r */
  at(c, r) {
    if (c < 0 || c >= COLUMNS || r < 0 || r >= this.columns[c].length) return ".";
    return this.columns[c][r];
  }

  /** @param {number} c @param {number} r @param {number} dc @param {number} dr @param {string} piece */
  run(c, r, dc, dr, piece) {
    let count = 0;
    while (this.at(c + dc * (count + 1), r + dr * (count + 1)) === piece) count++;
    return count;
  }

  /** The longest line that a move in this column would make. @param {number} c */
  lineAfter(c) {
    const r = this.columns[c].length, piece = this.player;
    let longest = 0;
    for (let d = 0; d < DIRECTIONS.length; d++) {
      const dc = DIRECTIONS[d][0], dr = DIRECTIONS[d][1];
      longest = Math.max(longest, 1 + this.run(c, r, dc, dr, piece) + this.run(c, r, 0 - dc, 0 - dr, piece));
    }
    return longest;
  }
}

class Engine {
  nodes = 0;

  /**
   * @param {Board} board @param {number} depth @param {number} alpha @param {number} beta
   * @returns {{ score: number, column: number }}
   */
  search(board, depth, alpha, beta) {
    this.nodes++;
    if (board.full) return { score: 0, column: -1 };
    let best = { score: -10000, column: -1 };
    for (const c of ORDER) {
      if (!board.canPlay(c)) continue;
      const line = board.lineAfter(c);
      if (line >= 4) return { score: 1000 + depth, column: c };
      let score = line * 3 - Math.abs(c - 3);
      if (depth > 1) {
        board.play(c);
        score = -this.search(board, depth - 1, -beta, -alpha).score;
        board.undo(c);
      }
      if (score > best.score) best = { score, column: c };
      alpha = Math.max(alpha, score);
      if (alpha >= beta) break;
    }
    return best;
  }
}

/** @param {Engine} engine @param {number} opening */
function playGame(engine, opening) {
  const board = new Board();
  for (let i = 0; i < 3; i++) {
    board.play(opening % COLUMNS);
    opening = Math.floor(opening / COLUMNS);
  }
  while (!board.full) {
    const c = engine.search(board, 6, -10000, 10000).column;
    if (board.lineAfter(c) >= 4) return board.player;
    board.play(c);
  }
  return "draw";
}

const engine = new Engine();
const wins = { X: 0, O: 0, draw: 0 };
const games = Number(process.argv[2]);
for (let game = 0; game < games; game++) wins[playGame(engine, game * 37)]++;
console.log(`X ${wins.X} O ${wins.O} draws ${wins.draw}`);
console.log(`nodes ${engine.nodes}`);
