-- Records as text: N times, write 2,000 comma-separated lines, split them and total them by account.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@param text string
---@param separator string
local function split(text, separator)
  local pieces, from = {}, 1
  while true do
    local at = text:find(separator, from, true)
    pieces[#pieces + 1] = text:sub(from, (at or 0) - 1)
    if not at then return pieces end
    from = at + 1
  end
end

local function write()
  local towns = { "Sapporo", "Sendai", "Yokohama", "Nagoya", "Kyoto", "Hiroshima", "Fukuoka" }
  local lines = {}
  for i = 1, 2000 do
    local kind = below(3) == 0 and "debit" or "credit"
    lines[i] = towns[1 + below(7)] .. "-" .. below(40) .. "," .. kind .. ", " .. below(50000)
  end
  return table.concat(lines, "\n")
end

---@param text string
local function summarise(text)
  local accounts, names = {}, {}
  for _, line in ipairs(split(text, "\n")) do
    local fields = split(line, ",")
    local name = fields[1]:upper()
    local account = accounts[name]
    if not account then
      account = { balance = 0, entries = 0 }
      accounts[name], names[#names + 1] = account, name
    end
    local amount = tonumber(fields[3])
    account.balance = account.balance + (fields[2] == "debit" and -amount or amount)
    account.entries = account.entries + 1
  end
  table.sort(names)
  local lines = {}
  for i, name in ipairs(names) do
    lines[i] = name .. ": " .. accounts[name].balance .. " in " .. accounts[name].entries .. "\n"
  end
  return table.concat(lines)
end

local hash = 0
for _ = 1, tonumber(arg[1]) do
  local report = summarise(write())
  for i = 1, #report do hash = (hash * 31 + report:byte(i)) % 1000003 end
end
print(string.format("hash %d", hash))
