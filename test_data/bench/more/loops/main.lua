-- Compiler analysis: find the nested loops of N random control-flow graphs, with union-find and sets.

---@return table
local function class()
  local methods = {}
  methods.__index = methods
  return methods
end

---@param count integer
local function blank(count)
  local slots = {}
  for i = 1, count do slots[i] = false end
  return slots
end

local Vector = class()
function Vector.new() return setmetatable({ storage = { false, false }, capacity = 2, size = 0 }, Vector) end
function Vector:append(item)
  if self.size == self.capacity then
    self.capacity = self.size * 2
    local larger = blank(self.capacity)
    for i = 1, self.size do larger[i] = self.storage[i] end
    self.storage = larger
  end
  self.size = self.size + 1
  self.storage[self.size] = item
  return item
end
function Vector:at(i) return self.storage[i] end
--- Items that the action appends are visited too.
---@param action fun(item: any)
function Vector:forEach(action)
  local i = 1
  while i <= self.size do
    action(self.storage[i])
    i = i + 1
  end
end
---@param test fun(item: any): boolean
function Vector:hasSome(test)
  for i = 1, self.size do
    if test(self.storage[i]) then return true end
  end
  return false
end

local IdentitySet = class()
function IdentitySet.new() return setmetatable({ items = Vector.new() }, IdentitySet) end
function IdentitySet:add(item)
  if not self.items:hasSome(function(each) return each == item end) then self.items:append(item) end
end
function IdentitySet:size() return self.items.size end
function IdentitySet:forEach(action) self.items:forEach(action) end

local Dictionary = class()
function Dictionary.new() return setmetatable({ buckets = blank(16), capacity = 16, size = 0 }, Dictionary) end
function Dictionary:at(key)
  local entry = self.buckets[key:hash() % self.capacity + 1]
  while entry do
    if entry.key == key then return entry.value end
    entry = entry.next
  end
  return nil
end
--- The key must be new.
function Dictionary:atPut(key, value)
  if self.size == self.capacity then self:grow() end
  local slot = key:hash() % self.capacity + 1
  self.buckets[slot] = { key = key, value = value, next = self.buckets[slot] }
  self.size = self.size + 1
end
function Dictionary:grow()
  local old = self.buckets
  self.capacity = self.capacity * 2
  self.buckets, self.size = blank(self.capacity), 0
  for i = 1, #old do
    local entry = old[i]
    while entry do
      self:atPut(entry.key, entry.value)
      entry = entry.next
    end
  end
end

local Block = class()
---@param id integer
function Block.new(id) return setmetatable({ id = id, successors = Vector.new(), predecessors = Vector.new() }, Block) end
function Block:hash() return self.id * 40503 % 65521 end
function Block:jumpTo(target)
  self.successors:append(target)
  target.predecessors:append(self)
  return target
end

local Generator = { seed = 17 }
function Generator:random(limit)
  self.seed = self.seed * 48271 % 2147483647
  return self.seed % limit
end
function Generator:block() return self.blocks:append(Block.new(self.blocks.size)) end
--- Adds a statement after a block, and gives the block in which it ends.
---@param depth integer
function Generator:statement(before, depth)
  local start = before:jumpTo(self:block())
  if depth == 0 then return start end
  local choice = self:random(3)
  local finish = self:statement(start, depth - 1)
  if choice == 0 then return self:statement(start, depth - 1):jumpTo(finish:jumpTo(self:block())) end
  finish = self:statement(finish, depth - 1)
  if choice == 1 then finish:jumpTo(start) end
  return finish
end
function Generator:graph()
  self.blocks = Vector.new()
  local entry = self:block()
  local finish = entry
  for _ = 1, 10 do finish = self:statement(finish, 4) end
  for _ = 1, 3 do
    local source = self:random(self.blocks.size - 20) + 1
    self.blocks:at(source):jumpTo(self.blocks:at(source + 1 + self:random(19)))
  end
  return entry
end

local Region = class()
function Region.new(block, number)
  return setmetatable({
    block = block, number = number, last = number, parent = false, height = 0,
    backEdges = Vector.new(), entries = IdentitySet.new(),
  }, Region)
end
function Region:isAncestorOf(other) return self.number <= other.number and other.number <= self.last end
function Region:find()
  if not self.parent then return self end
  self.parent = self.parent:find()
  return self.parent
end

local LoopFinder = class()
function LoopFinder.new(entry)
  local finder = setmetatable({ regions = Vector.new(), regionOf = Dictionary.new() }, LoopFinder)
  finder:search(entry)
  return finder
end
function LoopFinder:search(block)
  local region = self.regions:append(Region.new(block, self.regions.size))
  self.regionOf:atPut(block, region)
  block.successors:forEach(function(after) if not self.regionOf:at(after) then self:search(after) end end)
  region.last = self.regions.size - 1
end
function LoopFinder:loopsDo(report)
  self.regions:forEach(function(region)
    region.block.predecessors:forEach(function(block)
      local source = self.regionOf:at(block)
      if region:isAncestorOf(source) then region.backEdges:append(source) else region.entries:add(source) end
    end)
  end)
  for i = self.regions.size, 1, -1 do
    local header = self.regions:at(i)
    local body, reducible = IdentitySet.new(), true
    header.backEdges:forEach(function(source) body:add(source:find()) end)
    body:forEach(function(member)
      member.entries:forEach(function(source)
        local outer = source:find()
        if not header:isAncestorOf(outer) then
          reducible = false
          header.entries:add(outer)
        elseif outer ~= header then
          body:add(outer)
        end
      end)
    end)
    body:forEach(function(member)
      member.parent = header
      header.height = math.max(header.height, member.height + 1)
    end)
    if body:size() > 0 then report(header, body:size(), reducible) end
  end
end

local found, irreducible, members, heights = 0, 0, 0, 0
for _ = 1, tonumber(arg[1]) or 0 do
  LoopFinder.new(Generator:graph()):loopsDo(function(header, size, reducible)
    found = found + 1
    members = members + size
    heights = heights + header.height
    if not reducible then irreducible = irreducible + 1 end
  end)
end
print(string.format("loops %d irreducible %d members %d heights %d", found, irreducible, members, heights))
