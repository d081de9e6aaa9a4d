-- Graph algorithm: in N random graphs of 2,000 modules, find the import cycles and the longest chain of builds.

local min, max = math.min, math.max

local Graph = {}
Graph.__index = Graph

---@param size integer
function Graph.new(size)
  local edges = {}
  for i = 1, size do edges[i] = {} end
  return setmetatable({ edges = edges }, Graph)
end

function Graph:size() return #self.edges end
function Graph:connect(a, b) table.insert(self.edges[a], b) end
function Graph:targets(node) return self.edges[node] end

-- Tarjan's algorithm. A component comes after all those that it can reach.
local Components = {}
Components.__index = Components

function Components.new(graph)
  local self = setmetatable({ graph = graph, order = {}, low = {}, owner = {}, stack = {}, groups = {}, counter = 0 }, Components)
  for node = 1, graph:size() do self.order[node], self.low[node], self.owner[node] = -1, 0, -1 end
  for node = 1, graph:size() do
    if self.order[node] < 0 then self:visit(node) end
  end
  return self
end

---@param node integer
function Components:visit(node)
  self.order[node], self.low[node] = self.counter, self.counter
  self.counter = self.counter + 1
  self.stack[#self.stack + 1] = node
  for _, target in ipairs(self.graph:targets(node)) do
    if self.order[target] < 0 then
      self:visit(target)
      self.low[node] = min(self.low[node], self.low[target])
    elseif self.owner[target] < 0 then
      self.low[node] = min(self.low[node], self.order[target])
    end
  end
  if self.low[node] == self.order[node] then
    local group = {}
    repeat
      local member = table.remove(self.stack)
      self.owner[member] = #self.groups + 1
      group[#group + 1] = member
    until member == node
    self.groups[#self.groups + 1] = group
  end
end

function Components:longestChain()
  local finish, longest = {}, 0
  for index, group in ipairs(self.groups) do
    local start = 0
    for _, member in ipairs(group) do
      for _, target in ipairs(self.graph:targets(member)) do
        local other = self.owner[target]
        if other < index then start = max(start, finish[other]) end
      end
    end
    finish[index] = start + #group
    longest = max(longest, start + #group)
  end
  return longest
end

local seed = 2718

---@param limit integer
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

---@param size integer
local function generate(size)
  local graph = Graph.new(size)
  for node = 2, size do
    for _ = 1, 1 + random(4) do graph:connect(node, max(1, node - 1 - random(40))) end
    if random(6) == 0 then graph:connect(max(1, node - 1 - random(20)), node) end
  end
  return graph
end

local cycles, largest, chains = 0, 0, 0
for _ = 1, tonumber(arg[1]) or 0 do
  local components = Components.new(generate(2000))
  for _, group in ipairs(components.groups) do
    if #group > 1 then cycles = cycles + 1 end
    largest = max(largest, #group)
  end
  chains = chains + components:longestChain()
end
print(string.format("cycles %d largest %d chains %d", cycles, largest, chains))
