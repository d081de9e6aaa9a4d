-- Text: N paragraphs are broken into lines with the least slack, and padded to the margin.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local WIDTH = 60

local function word()
  local start = below(14)
  return ("abcdefghijklmnopqrstuvwxyz"):sub(start + 1, start + 1 + below(11))
end

---@param words string[]
local function breaks(words)
  local count, cost, ends = #words, {}, {}
  for i = 1, count + 1 do cost[i], ends[i] = 0, 0 end
  for first = count, 1, -1 do
    local used, after = -1, first
    cost[first] = 1000000000
    while after <= count and used + 1 + #words[after] <= WIDTH do
      used = used + 1 + #words[after]
      after = after + 1
      local total = cost[after] + (WIDTH - used) * (WIDTH - used)
      if total < cost[first] then cost[first], ends[first] = total, after end
    end
  end
  return ends
end

---@param words string[]
---@param first integer
---@param after integer
local function padded(words, first, after)
  local spaces, line = WIDTH, words[first]
  for i = first, after - 1 do spaces = spaces - #words[i] end
  for i = first + 1, after - 1 do
    local gap = math.floor(spaces / (after - i))
    line = line .. (" "):rep(gap) .. words[i]
    spaces = spaces - gap
  end
  return line
end

local lines, check = 0, 0
for _ = 1, rounds do
  local words = {}
  for i = 1, 300 do words[i] = word() end
  local ends, first = breaks(words), 1
  while first <= #words do
    local line = padded(words, first, ends[first])
    lines = lines + 1
    check = check + #line + (line:find("  ", 1, true) or 0) - 1
    first = ends[first]
  end
end
print("lines " .. lines .. " check " .. check)
