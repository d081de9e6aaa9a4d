-- A binary heap with a comparing closure: N jobs, which are maps, run in the order of their deadlines.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@class JobHeap
---@field items table[]
---@field before function
local Heap = {}
Heap.__index = Heap

---@param a integer
---@param b integer
function Heap:swap(a, b)
  self.items[a], self.items[b] = self.items[b], self.items[a]
end

---@param item table
function Heap:add(item)
  local at = #self.items + 1
  self.items[at] = item
  while at > 1 do
    local parent = floor(at / 2)
    if not self.before(self.items[at], self.items[parent]) then break end
    self:swap(at, parent)
    at = parent
  end
end

function Heap:take()
  self:swap(1, #self.items)
  local first = table.remove(self.items)
  local at, size = 1, #self.items
  while true do
    local best, left = at, 2 * at
    if left <= size and self.before(self.items[left], self.items[best]) then best = left end
    if left < size and self.before(self.items[left + 1], self.items[best]) then best = left + 1 end
    if best == at then break end
    self:swap(at, best)
    at = best
  end
  return first
end

local function before(a, b) return a.deadline < b.deadline or (a.deadline == b.deadline and a.id < b.id) end
local jobs = setmetatable({ items = {}, before = before }, Heap)
local clock, late = 0, 0
for id = 1, tonumber(arg[1]) do
  jobs:add({ id = id, deadline = clock + below(4000), cost = 1 + below(5) })
  if #jobs.items > 500 then
    local job = jobs:take()
    clock = clock + job.cost
    if clock > job.deadline then late = late + 1 end
  end
end
print(string.format("clock %d late %d", clock, late))
