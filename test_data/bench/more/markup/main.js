// Searching and replacing: N times, turn 400 lines of light markup into HTML.

"use strict";

let state = 7;
/** @param {number} limit */
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) | 0;
  return (state >>> 16) % limit;
}

function line() {
  const words = ["box", "loop", "*carrier*", "a < b", "join", "R&D", "*plan*", "value", "the", "of"];
  let text = ["", "", "- ", "## "][below(4)];
  for (let count = 3 + below(14); count > 0; count--) text += `${words[below(10)]} `;
  return text;
}

/** @param {string} text */
function inline(text) {
  text = text.trim().replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  let html = "";
  let done = 0;
  for (let open; (open = text.indexOf("*", done)) >= 0; ) {
    const close = text.indexOf("*", open + 1);
    html += `${text.substring(done, open)}<em>${text.substring(open + 1, close)}</em>`;
    done = close + 1;
  }
  return html + text.substring(done);
}

/** @param {string} text */
function block(text) {
  if (text.startsWith("## ")) return `<h2>${inline(text.substring(3))}</h2>`;
  if (text.startsWith("- ")) return `<li>${inline(text.substring(2))}</li>`;
  return `<p>${inline(text)}</p>`;
}

const lines = Array.from({ length: 4000 }, line);
let hash = 0;
for (let rounds = Number(process.argv[2]); rounds > 0; rounds--) {
  const blocks = [];
  for (let i = 0; i < 400; i++) blocks.push(block(lines[below(4000)]));
  const page = blocks.join("\n");
  hash = (hash * 31 + page.length + page.charCodeAt(below(page.length))) % 1000003;
}
console.log(`hash ${hash}`);
