-- Permutations: N times, go through every order of seven pancakes, and count its flips and its cycles.

---@param items integer[]
---@param i integer
---@param j integer
local function swap(items, i, j)
  items[i], items[j] = items[j], items[i]
end

local Permutations = {}
Permutations.__index = Permutations

function Permutations.new(size, offset)
  local items = {}
  for i = 1, size do items[i] = (i - 1 + offset) % size + 1 end
  return setmetatable({ items = items }, Permutations)
end

---@param visit fun(order: integer[])
function Permutations:forEach(visit) self:arrange(#self.items, visit) end

---@param count integer
function Permutations:arrange(count, visit)
  if count == 1 then
    visit(self.items)
    return
  end
  for i = 1, count do
    swap(self.items, i, count)
    self:arrange(count - 1, visit)
    swap(self.items, i, count)
  end
end

local Judge = {}
Judge.__index = Judge

---@param size integer
function Judge.new(size)
  local stack, seen = {}, {}
  for i = 1, size do stack[i], seen[i] = 0, false end
  return setmetatable({ stack = stack, seen = seen }, Judge)
end

---@param order integer[]
function Judge:flips(order)
  local stack = self.stack
  for i = 1, #order do stack[i] = order[i] end
  local count = 0
  while stack[1] ~= 1 do
    local low, high = 1, stack[1]
    while low < high do
      swap(stack, low, high)
      low, high = low + 1, high - 1
    end
    count = count + 1
  end
  return count
end

---@param order integer[]
function Judge:cycles(order)
  for i = 1, #order do self.seen[i] = false end
  local count = 0
  for start = 1, #order do
    if not self.seen[start] then
      count = count + 1
      local at = start
      while not self.seen[at] do
        self.seen[at] = true
        at = order[at]
      end
    end
  end
  return count
end

local judge = Judge.new(7)
local most, checksum, orders = 0, 0, 0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  Permutations.new(7, round):forEach(function(order)
    local flips = judge:flips(order)
    if flips > most then most = flips end
    checksum = checksum + (judge:cycles(order) % 2 == 0 and flips or orders % 3 - flips)
    orders = orders + 1
  end)
end
print(string.format("orders %d most %d checksum %d", orders, most, checksum))
