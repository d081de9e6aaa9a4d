-- A hash table built from boxes: N rounds of putting, finding and removing names, and of iterating.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@class Table
---@field buckets table
---@field count integer
local Table = {}
Table.__index = Table

---@param size integer
local function empty(size)
  local buckets = {}
  for i = 1, size do buckets[i] = false end
  return buckets
end

---@param key string
function Table:slot(key)
  local hash = 7
  for i = 1, #key do hash = (hash * 31 + key:byte(i)) % 1000003 end
  return hash % #self.buckets + 1
end

---@param key string
function Table:lookup(key)
  local entry = self.buckets[self:slot(key)]
  while entry and entry.key ~= key do entry = entry.next end
  return entry
end

---@param key string
---@param value integer
function Table:put(key, value)
  local entry = self:lookup(key)
  if entry then
    entry.value = value
    return
  end
  if self.count >= #self.buckets then self:grow() end
  local slot = self:slot(key)
  self.buckets[slot] = { key = key, value = value, next = self.buckets[slot] }
  self.count = self.count + 1
end

function Table:grow()
  local entries = self:iterator()
  self.buckets, self.count = empty(#self.buckets * 2), 0
  for entry in entries do self:put(entry.key, entry.value) end
end

function Table:iterator()
  local buckets, index = self.buckets, 1
  ---@type any
  local entry = false
  return function()
    if entry then entry = entry.next end
    while not entry and index <= #buckets do entry, index = buckets[index], index + 1 end
    return entry or nil
  end
end

local total = 0
for _ = 1, tonumber(arg[1]) do
  local names = setmetatable({ buckets = empty(8), count = 0 }, Table)
  for i = 0, 5999 do
    local name = "customer-" .. below(2000)
    local entry = names:lookup(name)
    names:put(name, (entry and entry.value or 0) + i)
  end
  for entry in names:iterator() do total = (total * 3 + entry.value) % 1000003 end
end
print(string.format("total %d", total))
