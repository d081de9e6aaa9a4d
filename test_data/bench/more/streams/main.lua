-- Lazy streams: N times, run three pipelines of closures that give their next item on each call.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local abs, max = math.abs, math.max

---@type fun(start: integer): function
local function count_from(start)
  local current = start - 1
  return function()
    current = current + 1
    return current
  end
end

---@type fun(source: function, change: function): function
local function map(source, change)
  return function()
    local item = source()
    return item and change(item)
  end
end

---@type fun(source: function, keep: function): function
local function filter(source, keep)
  return function()
    local item = source()
    while item and not keep(item) do item = source() end
    return item
  end
end

---@type fun(source: function, count: integer): function
local function take(source, count)
  return function()
    if count == 0 then return nil end
    count = count - 1
    return source()
  end
end

---@type fun(first: function, second: function, combine: function): function
local function zip(first, second, combine)
  return function()
    local a, b = first(), second()
    return a and b and combine(a, b)
  end
end

---@type fun(source: function, total: integer, step: function): integer
local function fold(source, total, step)
  for item in source do total = step(total, item) end
  return total
end

local squares, peaks, hash = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local divisor = 2 + below(5)
  local multiples = filter(count_from(below(1000)), function(n) return n % divisor == 0 end)
  local squared = map(multiples, function(n) return n * n end)
  squares = fold(take(squared, 500), squares, function(sum, n) return (sum + n) % 1000003 end)

  local readings = take(function() return below(1000) end, 1000)
  local weighted = zip(readings, count_from(1), function(reading, weight) return reading * weight % 9973 end)
  peaks = peaks + fold(weighted, 0, function(best, n) return max(best, n) end)

  local odds = filter(map(count_from(divisor), function(n) return n * 3 + 1 end), function(n) return n % 2 == 1 end)
  local gaps = zip(odds, function() return below(5000) end, function(a, b) return abs(a - b) end)
  local wide = filter(gaps, function(n) return n > 500 end)
  hash = fold(take(wide, 500), hash, function(sum, n) return (sum * 31 + n) % 1000003 end)
end
print(string.format("squares %d\npeaks %d\nhash %d", squares, peaks, hash))
