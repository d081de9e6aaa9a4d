-- Data script: for N weeks, read the punch cards of 120 workers, reject the bad ones and print a payroll.

local DAYS = { "Mon", "Tue", "Wed", "Thu", "Fri", "Sat" }
local TEAMS = { "bakery", "dock", "front", "kitchen", "office" }
local seed = 1999

---@param limit integer
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

---@param text string
---@param separator string
local function split(text, separator)
  local parts, start = {}, 1
  while true do
    local at = text:find(separator, start, true)
    if not at then break end
    parts[#parts + 1] = text:sub(start, at - 1)
    start = at + #separator
  end
  parts[#parts + 1] = text:sub(start)
  return parts
end

---@param minutes integer
local function clockText(minutes) return string.format("%02d:%02d", math.floor(minutes / 60), minutes % 60) end

---@param cents integer
local function money(cents) return string.format("%d.%02d", math.floor(cents / 100), cents % 100) end

local function punchCards()
  local lines = {}
  for _, day in ipairs(DAYS) do
    for worker = 0, 121 do
      if random(6) ~= 0 then
        local start = 360 + random(240)
        local finish = random(40) == 0 and "??" or clockText(start + 300 + random(330))
        lines[#lines + 1] = day .. " | W" .. (100 + worker) .. " | " .. clockText(start) .. "-" .. finish
      end
    end
  end
  return table.concat(lines, "\n")
end

---@param text string
local function parseClock(text)
  local parts = split(text, ":")
  if #parts ~= 2 then return nil, "bad time" end
  return tonumber(parts[1]) * 60 + tonumber(parts[2])
end

---@param line string
local function parseCard(line, staff)
  local fields = split(line, "|")
  for i, field in ipairs(fields) do fields[i] = field:match("^%s*(.-)%s*$") end
  if not staff[fields[2]] then return nil, "unknown worker" end
  local times = split(fields[3], "-")
  local start, startError = parseClock(times[1])
  if not start then return nil, startError end
  local finish, finishError = parseClock(times[2])
  if not finish then return nil, finishError end
  return { day = fields[1], badge = fields[2], minutes = finish - start }
end

---@param text string
local function payroll(text, staff, rejects)
  local sheets = {}
  for _, line in ipairs(split(text, "\n")) do
    local card, reason = parseCard(line, staff)
    if card then
      if not sheets[card.badge] then sheets[card.badge] = { badge = card.badge, plain = 0, extra = 0 } end
      local sheet = sheets[card.badge]
      local plain = card.day == "Sat" and 0 or math.min(card.minutes, 480)
      sheet.plain = sheet.plain + plain
      sheet.extra = sheet.extra + card.minutes - plain
    elseif reason then
      rejects[reason] = (rejects[reason] or 0) + 1
    end
  end
  local rows = {}
  for badge, sheet in pairs(sheets) do
    local person = staff[badge]
    local cents = math.floor((sheet.plain * 2 + sheet.extra * 3) * person.rate / 120)
    rows[#rows + 1] = { badge = sheet.badge, team = person.team, minutes = sheet.plain + sheet.extra, cents = cents }
  end
  table.sort(rows, function(a, b)
    if a.team ~= b.team then return a.team < b.team end
    if a.cents ~= b.cents then return a.cents > b.cents end
    return a.badge < b.badge
  end)
  return rows
end

local staff, rejects = {}, {}
for i = 0, 119 do staff["W" .. (100 + i)] = { team = TEAMS[i % 5 + 1], rate = 1400 + random(1200) } end
local paid, written, report = 0, 0, {}
for _ = 1, tonumber(arg[1]) or 0 do
  report = {}
  for i, row in ipairs(payroll(punchCards(), staff, rejects)) do
    paid = paid + row.cents
    report[i] = string.format("%-9s%s%7s%10s", row.team, row.badge, clockText(row.minutes), money(row.cents))
  end
  written = written + #table.concat(report, "\n")
end
for i = 1, math.min(3, #report) do print(report[i]) end
local reasons = {}
for reason in pairs(rejects) do reasons[#reasons + 1] = reason end
table.sort(reasons)
for _, reason in ipairs(reasons) do print(string.format("%s: %d", reason, rejects[reason])) end
print(string.format("paid %s written %d", money(paid), written))
