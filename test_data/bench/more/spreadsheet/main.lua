-- Reactive cells: make N edits to a sheet of 400 formulas, and read some results after each.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local Cell = {}
Cell.__index = Cell

---@param formula fun(): integer
function Cell.new(formula)
  return setmetatable({ formula = formula, value = 0, stale = true, readers = {} }, Cell)
end

function Cell:read()
  if self.stale then
    self.value = self.formula()
    self.stale = false
  end
  return self.value
end

function Cell:invalidate()
  if self.stale then return end
  self.stale = true
  for _, reader in ipairs(self.readers) do reader:invalidate() end
end

---@param number integer
function Cell:enter(number)
  self.formula = function() return number end
  self:invalidate()
end

---@param kind integer
---@param inputs table[]
local function formula_of(kind, inputs)
  if kind == 0 then
    return function()
      local sum = 0
      for _, cell in ipairs(inputs) do sum = sum + cell:read() end
      return sum % 10007
    end
  elseif kind == 1 then
    return function() return inputs[1]:read() * inputs[2]:read() % 10007 end
  elseif kind == 2 then
    return function() return inputs[1]:read() > 5000 and inputs[2]:read() or inputs[3]:read() end
  end
  return function()
    local even = {}
    for _, cell in ipairs(inputs) do
      if cell:read() % 2 == 0 then even[#even + 1] = cell end
    end
    return #even * 1000
  end
end

local cells = {}
for i = 0, 39 do cells[i + 1] = Cell.new(function() return i end) end
for i = 40, 439 do
  local inputs = { cells[below(i) + 1], cells[below(i) + 1], cells[below(i) + 1] }
  local cell = Cell.new(formula_of(below(4), inputs))
  for _, input in ipairs(inputs) do table.insert(input.readers, cell) end
  cells[i + 1] = cell
end
local total = 0
for _ = 1, rounds do
  cells[below(40) + 1]:enter(below(10007))
  for _ = 1, 20 do total = total + cells[341 + below(100)]:read() end
end
print("total " .. total)
