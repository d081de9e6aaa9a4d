// Data script: for N weeks, read the punch cards of 120 workers, reject the bad ones and print a payroll.

"use strict";

const DAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
const TEAMS = ["bakery", "dock", "front", "kitchen", "office"];
let seed = 1999;

/** @typedef {Map<string, any>} Staff */
/** @template T @typedef {{ ok: true, value: T } | { ok: false, reason: string }} Result */

/** @param {number} limit */
function random(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

/** @param {number} minutes */
function clockText(minutes) {
  return `${String(Math.floor(minutes / 60)).padStart(2, "0")}:${String(minutes % 60).padStart(2, "0")}`;
}

/** @param {number} cents */
function money(cents) {
  return `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, "0")}`;
}

function punchCards() {
  const lines = [];
  for (const day of DAYS) {
    for (let worker = 0; worker < 122; worker++) {
      if (random(6) === 0) continue;
      const start = 360 + random(240);
      const finish = random(40) === 0 ? "??" : clockText(start + 300 + random(330));
      lines.push(`${day} | W${100 + worker} | ${clockText(start)}-${finish}`);
    }
  }
  return lines.join("\n");
}

/** @param {string} text @returns {Result<number>} */
function parseClock(text) {
  const parts = text.split(":");
  if (parts.length !== 2) return { ok: false, reason: "bad time" };
  return { ok: true, value: Number(parts[0]) * 60 + Number(parts[1]) };
}

/** @param {string} line @param {Staff} staff @returns {Result<{ day: string, badge: string, minutes: number }>} */
function parseCard(line, staff) {
  const fields = line.split("|").map((field) => field.trim());
  if (!staff.has(fields[1])) return { ok: false, reason: "unknown worker" };
  const times = fields[2].split("-");
  const start = parseClock(times[0]);
  if (!start.ok) return start;
  const finish = parseClock(times[1]);
  if (!finish.ok) return finish;
  return { ok: true, value: { day: fields[0], badge: fields[1], minutes: finish.value - start.value } };
}

/** @param {string} a @param {string} b */
function compareText(a, b) { return a < b ? -1 : a > b ? 1 : 0; }

/** @param {string} text @param {Staff} staff @param {Map<string, number>} rejects */
function payroll(text, staff, rejects) {
  const sheets = new Map();
  for (const line of text.split("\n")) {
    const result = parseCard(line, staff);
    if (result.ok) {
      const card = result.value;
      if (!sheets.has(card.badge)) sheets.set(card.badge, { badge: card.badge, plain: 0, extra: 0 });
      const sheet = sheets.get(card.badge);
      const plain = card.day === "Sat" ? 0 : Math.min(card.minutes, 480);
      sheet.plain += plain;
      sheet.extra += card.minutes - plain;
    } else {
      rejects.set(result.reason, (rejects.get(result.reason) ?? 0) + 1);
    }
  }
  const rows = [...sheets.values()].map((sheet) => {
    const person = staff.get(sheet.badge);
    const cents = Math.floor(((sheet.plain * 2 + sheet.extra * 3) * person.rate) / 120);
    return { badge: sheet.badge, team: person.team, minutes: sheet.plain + sheet.extra, cents };
  });
  return rows.sort((a, b) => compareText(a.team, b.team) || b.cents - a.cents || compareText(a.badge, b.badge));
}

const staff = new Map(), rejects = new Map();
for (let i = 0; i < 120; i++) staff.set(`W${100 + i}`, { team: TEAMS[i % 5], rate: 1400 + random(1200) });
let paid = 0, written = 0;
/** @type {string[]} */
let report = [];
for (let weeks = Number(process.argv[2]); weeks > 0; weeks--) {
  report = [];
  for (const row of payroll(punchCards(), staff, rejects)) {
    paid += row.cents;
    report.push(row.team.padEnd(9) + row.badge + clockText(row.minutes).padStart(7) + money(row.cents).padStart(10));
  }
  written += report.join("\n").length;
}
for (const line of report.slice(0, 3)) console.log(line);
for (const reason of [...rejects.keys()].sort()) console.log(`${reason}: ${rejects.get(reason)}`);
console.log(`paid ${money(paid)} written ${written}`);
