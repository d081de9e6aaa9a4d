-- A sorted map built from boxes and closures: N times, file 3,000 bookings in a B+ tree and query ranges of it.

local FANOUT, HALF = 16, 8

--- The number of keys that do not come after `key`.
---@param compare fun(a: any, b: any): integer
local function rank(keys, key, compare)
  local low, high = 0, #keys
  while low < high do
    local middle = math.floor((low + high) / 2)
    if compare(keys[middle + 1], key) <= 0 then low = middle + 1 else high = middle end
  end
  return low
end

---@param first integer
---@param last integer?
local function slice(list, first, last)
  local part = {}
  for i = first, last or #list do part[i - first + 1] = list[i] end
  return part
end

local Page = {}
Page.__index = Page

function Page:new(keys, items) return setmetatable({ keys = keys, items = items }, self) end

local Leaf = setmetatable({}, Page)
Leaf.__index = Leaf

function Leaf:leafFor() return self end

function Leaf:update(key, change, compare, onSplit)
  local at = rank(self.keys, key, compare)
  if at > 0 and compare(self.keys[at], key) == 0 then
    self.items[at] = change(self.items[at])
    return
  end
  table.insert(self.keys, at + 1, key)
  table.insert(self.items, at + 1, change(nil))
  if #self.keys < FANOUT then return end
  local right = Leaf:new(slice(self.keys, HALF + 1), slice(self.items, HALF + 1))
  self.keys = slice(self.keys, 1, HALF)
  self.items = slice(self.items, 1, HALF)
  right.next = self.next
  self.next = right
  onSplit(right.keys[1], right)
end

local Branch = setmetatable({}, Page)
Branch.__index = Branch

function Branch:leafFor(key, compare) return self.items[rank(self.keys, key, compare) + 1]:leafFor(key, compare) end

function Branch:update(key, change, compare, onSplit)
  local at = rank(self.keys, key, compare) + 1
  self.items[at]:update(key, change, compare, function(separator, page)
    table.insert(self.keys, at, separator)
    table.insert(self.items, at + 1, page)
  end)
  if #self.keys < FANOUT then return end
  local separator = self.keys[HALF + 1]
  local right = Branch:new(slice(self.keys, HALF + 2), slice(self.items, HALF + 2))
  self.keys = slice(self.keys, 1, HALF)
  self.items = slice(self.items, 1, HALF + 1)
  onSplit(separator, right)
end

local SortedMap = {}
SortedMap.__index = SortedMap

---@param compare fun(a: any, b: any): integer
function SortedMap.new(compare) return setmetatable({ root = Leaf:new({}, {}), height = 1, compare = compare }, SortedMap) end

function SortedMap:update(key, change)
  self.root:update(key, change, self.compare, function(separator, page)
    self.root = Branch:new({ separator }, { self.root, page })
    self.height = self.height + 1
  end)
end

--- Visits the entries after `key` for as long as the visitor gives true.
function SortedMap:scanAfter(key, visitor)
  local leaf = self.root:leafFor(key, self.compare)
  local start = rank(leaf.keys, key, self.compare) + 1
  while leaf do
    for i = start, #leaf.keys do
      if not visitor(leaf.keys[i], leaf.items[i]) then return end
    end
    leaf, start = leaf.next, 1
  end
end

local function newSlot(room, day) return { room = room, day = day } end

local seed = 606
local function random(limit)
  seed = seed * 16807 % 2147483647
  return seed % limit
end
local heights, days, guests = 0, 0, 0
for _ = 1, tonumber(arg[1]) or 0 do
  local bookings = SortedMap.new(function(a, b) return a.room == b.room and a.day - b.day or a.room - b.room end)
  for _ = 1, 3000 do
    local party = 1 + random(4)
    bookings:update(newSlot(random(20), random(365)), function(booked) return (booked or 0) + party end)
  end
  for _ = 1, 500 do
    local start = newSlot(random(20), random(365))
    bookings:scanAfter(start, function(slot, booked)
      if slot.room ~= start.room or slot.day > start.day + 60 then return false end
      days = days + 1
      guests = guests + booked
      return true
    end)
  end
  heights = heights + bookings.height
end
print(string.format("heights %d days %d guests %d", heights, days, guests))
