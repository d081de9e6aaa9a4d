-- Allocation: build N trees of arrays with empty slots at their leaves, and keep the last four alive.

local Dice = { state = 9 }

---@param sides integer
function Dice:roll(sides)
  self.state = (self.state * 4093 + 377) % 65521
  return self.state % sides + 1
end

---@param size integer
---@return any[]
local function ofSize(size)
  local array = {}
  for i = 1, size do
    array[i] = false
  end
  return array
end

---@param array any[]
---@param supplier fun(): any
local function fillWith(array, supplier)
  for i = 1, #array do
    array[i] = supplier()
  end
  return array
end

local Forest = {}
Forest.__index = Forest

function Forest.new()
  return setmetatable({ kept = ofSize(4), allocated = 0 }, Forest)
end

---@param depth integer
function Forest:grow(depth)
  self.allocated = self.allocated + 1
  if depth == 0 then
    return ofSize(Dice:roll(10))
  end
  return fillWith(ofSize(4), function() return self:grow(depth - 1) end)
end

function Forest:emptySlots(tree)
  if not tree then
    return 1
  end
  local count = 0
  for i = 1, #tree do
    count = count + self:emptySlots(tree[i])
  end
  return count
end

local forest = Forest.new()
local slots = 0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  forest.kept[round % 4 + 1] = forest:grow(6)
  if round % 8 == 0 then
    slots = slots + forest:emptySlots(forest.kept[1])
  end
end
print(string.format("arrays %d sampled %d kept %d", forest.allocated, slots, forest:emptySlots(forest.kept)))
