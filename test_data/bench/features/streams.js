// Files, directories, programs and encodings. Node has no CSV. Files are made in the working directory.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");

/** Gathers text into large writes, since a system call for each line would be too easy to beat. */
class Batches {
  /** @param {(text: string) => void} send */
  constructor(send) {
    this.send = send;
    this.waiting = "";
  }

  /** @param {string} text */
  write(text) {
    this.waiting += text;
    if (this.waiting.length > 65536) this.flush();
  }

  flush() {
    this.send(this.waiting);
    this.waiting = "";
  }
}

/** @param {number} n */
function lineWriting(n) {
  const file = fs.openSync("lines.txt", "w");
  const output = new Batches((text) => fs.writeSync(file, text));
  for (let i = 0; i < n; i++) output.write("line number " + i + "\n");
  output.flush();
  fs.closeSync(file);
  return fs.statSync("lines.txt").size;
}

/** @param {number} n */
function lineFilter(n) {
  fs.writeFileSync("log.txt", "GET /index.html 200\nGET /a/missing/page.html 404\n".repeat(n / 2));
  const input = fs.openSync("log.txt", "r");
  const output = new Batches((text) => process.stdout.write(text));
  const chunk = Buffer.alloc(65536);
  let unfinished = "";
  for (let count; (count = fs.readSync(input, chunk)) > 0; ) {
    const lines = (unfinished + chunk.toString("utf8", 0, count)).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (line.includes("404")) output.write(line + "\n");
    }
  }
  output.flush();
  return n;
}

/** @param {number} n */
function printingPieces(n) {
  const output = new Batches((text) => process.stdout.write(text));
  for (let i = 0; i < n; i++) output.write(i + " ");
  output.flush();
  return n;
}

/** @param {number} n */
function seeking(n) {
  fs.writeFileSync("records.txt", "0123456789abcdef".repeat(1000));
  const file = fs.openSync("records.txt", "r+");
  const bytes = Buffer.alloc(4);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const start = ((i * 37) % 1000) * 16;
    fs.readSync(file, bytes, 0, 4, start);
    sum += bytes.toString().length;
    fs.readSync(file, bytes, 0, 4, start + 4);
    sum += bytes[i % 4];
    fs.writeSync(file, "x", start + 8);
    if (i % 100 === 0) sum += start + 9 + fs.fstatSync(file).size;
  }
  fs.ftruncateSync(file, 16);
  fs.fsyncSync(file);
  return sum + fs.fstatSync(file).size;
}

/** @param {number} n */
function wholeFiles(n) {
  const text = "some text\n".repeat(100);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    fs.writeFileSync("first.txt", text);
    fs.appendFileSync("first.txt", String(i));
    fs.copyFileSync("first.txt", "second.txt");
    fs.renameSync("second.txt", "third.txt");
    fs.writeFileSync("first.tmp", "short");
    fs.renameSync("first.tmp", "first.txt");
    fs.writeFileSync("second.txt", fs.readFileSync("first.txt"));
    sum += fs.readFileSync("third.txt", "utf8").length + fs.statSync("second.txt").size;
    ["first.txt", "second.txt", "third.txt"].forEach((path) => fs.unlinkSync(path));
  }
  return sum;
}

/**
 * @param {string} directory
 * @returns {string[]}
 */
function walk(directory) {
  return fs.readdirSync(directory, { withFileTypes: true }).flatMap((entry) => {
    const path = directory + "/" + entry.name;
    return entry.isDirectory() ? walk(path) : [path];
  });
}

/** @param {number} n */
function directories(n) {
  const scratch = fs.mkdtempSync(os.tmpdir() + "/features-");
  process.chdir(scratch);
  for (let i = 0; i < 200; i++) {
    fs.mkdirSync(`tree/${i % 20}/below`, { recursive: true });
    fs.writeFileSync(`tree/${i % 20}/below/${i}`, "");
  }
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const files = walk("tree");
    sum += files.length + fs.readdirSync("tree").length;
    const path = fs.realpathSync(process.cwd() + "/" + files[i % 200]);
    if (fs.existsSync(path) && fs.statSync(path).isFile() && fs.statSync(path).mtimeMs > 0) sum += 1;
    fs.mkdirSync("empty");
    if (fs.statSync("empty").isDirectory()) fs.rmdirSync("empty");
  }
  fs.rmSync(scratch, { recursive: true });
  return sum;
}

/** @param {number} n */
function processes(n) {
  const input = "some text\n".repeat(1000);
  let sum = 0;
  for (let i = 0; i < n; i++) {
    const result = childProcess.spawnSync("cat", { input, timeout: 10000, encoding: "utf8" });
    sum += (result.status ?? 1) + result.stdout.length;
  }
  return sum;
}

/** @param {number} n */
function encodings(n) {
  const text = "Größe und café, twice. ".repeat(100);
  /** @type {BufferEncoding[]} */
  const names = ["utf-8", "utf-16le", "latin1"];
  let sum = 0;
  for (let i = 0; i < n; i++) {
    for (const encoding of names) {
      const bytes = Buffer.from(text, encoding);
      sum += bytes.length + bytes.toString(encoding).length;
    }
  }
  return sum;
}

/** @param {number} n */
function byteScan(n) {
  fs.writeFileSync("bytes.bin", "0123456789".repeat(n / 10));
  const bytes = fs.readFileSync("bytes.bin");
  let sum = 0;
  for (let i = 0; i < bytes.length; i++) sum += bytes[i];
  return sum;
}

module.exports = {
  lineWriting,
  lineFilter,
  printingPieces,
  seeking,
  wholeFiles,
  directories,
  processes,
  encodings,
  byteScan,
};
