-- Shortest paths: Dijkstra with a binary heap, from twelve towns of a random road map of N towns.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Road { to: integer, miles: integer }
---@alias Visit { town: integer, cost: integer }

---@class Heap
---@field items Visit[]
---@field size integer
local Heap = {}
Heap.__index = Heap

---@return Heap
function Heap.new()
  return setmetatable({ items = {}, size = 0 }, Heap)
end

---@param visit Visit
function Heap:push(visit)
  local items = self.items
  local i = self.size + 1
  self.size = i
  while i > 1 do
    local parent = floor(i / 2)
    if items[parent].cost <= visit.cost then break end
    items[i] = items[parent]
    i = parent
  end
  items[i] = visit
end

---@return Visit
function Heap:pop()
  local items = self.items
  local top, last = items[1], items[self.size]
  items[self.size] = nil
  local size = self.size - 1
  self.size = size
  if size == 0 then return top end
  local i = 1
  while 2 * i <= size do
    local child = 2 * i
    if child < size and items[child + 1].cost < items[child].cost then child = child + 1 end
    if last.cost <= items[child].cost then break end
    items[i] = items[child]
    i = child
  end
  items[i] = last
  return top
end

---@type fun(roads: Road[][], start: integer): integer[]
local function distances(roads, start)
  local best = {}
  for town = 1, #roads do best[town] = 1000000000 end
  local heap = Heap.new()
  best[start] = 0
  heap:push({ town = start, cost = 0 })
  while heap.size > 0 do
    local visit = heap:pop()
    if visit.cost <= best[visit.town] then
      for _, road in ipairs(roads[visit.town]) do
        local cost = visit.cost + road.miles
        if cost < best[road.to] then
          best[road.to] = cost
          heap:push({ town = road.to, cost = cost })
        end
      end
    end
  end
  return best
end

local towns = floor(tonumber(arg[1]) or 0)
local roads = {}
for town = 1, towns do
  local exits = { { to = town % towns + 1, miles = 1 + below(100) } }
  for _ = 1, 4 do exits[#exits + 1] = { to = 1 + below(towns), miles = 1 + below(100) } end
  roads[town] = exits
end
local total, farthest = 0, 0
for _ = 1, 12 do
  for _, miles in ipairs(distances(roads, 1 + below(towns))) do
    total = total + miles
    farthest = math.max(farthest, miles)
  end
end
print(string.format("total %d", total))
print(string.format("farthest %d", farthest))
