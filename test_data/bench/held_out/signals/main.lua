-- Closures: N changes spread through layers of values that observe each other.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local Signal = {}
Signal.__index = Signal

local function signal() return setmetatable({ value = 0, observers = {} }, Signal) end

---@param value integer
function Signal:assign(value)
  if value == self.value then return end
  self.value = value
  for _, observer in ipairs(self.observers) do observer(value) end
end

---@param change fun(value: integer): integer
function Signal:mapped(change)
  local result = signal()
  table.insert(self.observers, function(value) result:assign(change(value)) end)
  return result
end

---@param other table
---@param merge fun(a: integer, b: integer): integer
function Signal:combined(other, merge)
  local result = signal()
  table.insert(self.observers, function(value) result:assign(merge(value, other.value)) end)
  table.insert(other.observers, function(value) result:assign(merge(self.value, value)) end)
  return result
end

---@param layer table[]
local function derive(layer)
  local source, style, step = layer[below(16) + 1], below(4), 2 + below(5)
  if style == 0 then return source:mapped(function(value) return math.floor(value / step) end) end
  if style == 1 then return source:mapped(function(value) return (value * step + 1) % 1000 end) end
  if style == 2 then return source:combined(layer[below(16) + 1], function(a, b) return math.max(a, b) end) end
  return source:combined(layer[below(16) + 1], function(a, b) return (a + b) % 1000 end)
end

local inputs, changes, sum = {}, 0, 0
for i = 1, 16 do inputs[i] = signal() end
local layer = inputs
for _ = 1, 6 do
  local derived = {}
  for i = 1, 16 do derived[i] = derive(layer) end
  layer = derived
end
for _, output in ipairs(layer) do
  table.insert(output.observers, function(value)
    changes = changes + 1
    sum = (sum + value) % 1000003
  end)
end
for _ = 1, rounds do inputs[below(16) + 1]:assign(below(1000)) end
print("changes " .. changes .. " sum " .. sum)
