-- Recursion: N times, move a tower of linked disks between three pegs, and run recursive functions on lists.

local Towers = {}
Towers.__index = Towers

function Towers.new() return setmetatable({ pegs = { false, false, false }, moves = 0 }, Towers) end

---@param peg integer
function Towers:put(disk, peg)
  local top = self.pegs[peg]
  if top and top.size <= disk.size then error("a large disk on a small one") end
  disk.below = top
  self.pegs[peg] = disk
end

---@param peg integer
function Towers:take(peg)
  local top = self.pegs[peg]
  if not top then error("an empty peg") end
  self.pegs[peg] = top.below
  top.below = false
  return top
end

---@param count integer
---@param source integer
---@param target integer
function Towers:move(count, source, target)
  if count == 0 then return end
  local spare = 6 - source - target
  self:move(count - 1, source, spare)
  self:put(self:take(source), target)
  self.moves = self.moves + 1
  self:move(count - 1, spare, target)
end

local function cell(head, tail) return { head = head, tail = tail } end

---@param n integer
local function countdown(n) return n > 0 and cell(n, countdown(n - 1)) end

local function sizes(disk) return disk and cell(disk.size, sizes(disk.below)) end

local function append(a, b) return a and cell(a.head, append(a.tail, b)) or b end

local function reverse(list) return list and append(reverse(list.tail), cell(list.head, false)) end

---@param action fun(n: integer)
local function each(list, action)
  if not list then return end
  action(list.head)
  each(list.tail, action)
end

local function shorter(a, b)
  if not b then return false end
  if not a then return true end
  return shorter(a.tail, b.tail)
end

--- Takeuchi's function, with lists for numbers.
local function takeuchi(x, y, z)
  if not shorter(y, x) then return z end
  return takeuchi(takeuchi(x.tail, y, z), takeuchi(y.tail, z, x), takeuchi(z.tail, x, y))
end

local moves, digest = 0, 0
local function mix(n) digest = (digest * 17 + n) % 1000003 end
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  local towers, target = Towers.new(), 2 + round % 2
  each(countdown(13), function(size) towers:put({ size = size, below = false }, 1) end)
  towers:move(13, 1, target)
  moves = moves + towers.moves
  each(reverse(append(sizes(towers.pegs[target]), countdown(30))), mix)
  each(takeuchi(countdown(14), countdown(9), countdown(4 + round % 3)), mix)
end
print(string.format("moves %d digest %d", moves, digest))
