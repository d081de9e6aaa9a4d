-- Data script: make N comma-separated sales lines, split them, and total them by three keys.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@type fun(count: integer): string[]
local function make_lines(count)
  local regions = { "north", "south", "east", "west", "central", "overseas" }
  local goods = { "bolt", "cable", "drill", "glue", "hammer", "ladder", "paint", "saw" }
  local lines = {}
  for id = 0, count - 1 do
    local region = regions[1 + below(#regions)]
    local product = goods[1 + below(#goods)] .. "-" .. below(40)
    local customer = "C" .. below(5000)
    local quantity = 1 + below(12)
    local cents = 99 + below(9000)
    lines[id + 1] = string.format("%d,%s,%s,%s,%d,%d", id, region, product, customer, quantity, cents)
  end
  return lines
end

---@type fun(text: string, separator: string): string[]
local function split(text, separator)
  local fields = {}
  local start = 1
  while true do
    local at = text:find(separator, start, true)
    if not at then break end
    fields[#fields + 1] = text:sub(start, at - 1)
    start = at + #separator
  end
  fields[#fields + 1] = text:sub(start)
  return fields
end

---@type fun(totals: table<string, number>, key: string, amount: number)
local function add(totals, key, amount)
  totals[key] = (totals[key] or 0) + amount
end

---@type fun(title: string, totals: table<string, number>)
local function report(title, totals)
  local keys = {}
  for key in pairs(totals) do keys[#keys + 1] = key end
  table.sort(keys)
  local best, most, hash = "", 0.0, 0.0
  for _, key in ipairs(keys) do
    local total = totals[key]
    hash = (hash * 31 + total) % 1000003
    if total > most then best, most = key, total end
  end
  print(string.format("%s %d best %s %d hash %d", title, #keys, best, most, hash))
end

local by_region, by_product, by_customer = {}, {}, {}
for _, line in ipairs(make_lines(floor(tonumber(arg[1]) or 0))) do
  local fields = split(line, ",")
  local amount = tonumber(fields[5]) * tonumber(fields[6])
  add(by_region, fields[2], amount)
  add(by_product, fields[3], amount)
  add(by_customer, fields[4], amount)
end
report("regions", by_region)
report("products", by_product)
report("customers", by_customer)
