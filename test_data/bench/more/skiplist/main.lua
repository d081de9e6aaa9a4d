-- A leaderboard: N score changes in a skip list that is ordered by a comparison closure.

local rngState = 4242

---@param bound integer
local function nextRandom(bound)
  rngState = rngState * 48271 % 2147483647
  return rngState % bound
end

---@param height integer
local function newNode(item, height)
  local forward = {}
  for level = 1, height do forward[level] = false end
  return { item = item, forward = forward }
end

---@class SkipList
---@field head table
---@field compare function
local SkipList = {}
SkipList.__index = SkipList

---@param compare fun(a: any, b: any): number
function SkipList.new(compare)
  return setmetatable({ head = newNode(false, 12), size = 0, compare = compare }, SkipList)
end

--- The last node before `item` on each level, the lowest first.
function SkipList:predecessors(item)
  local path = {}
  local node = self.head
  local level = #node.forward
  for i = 1, level do path[i] = node end
  while level >= 1 do
    local after = node.forward[level]
    if after and self.compare(after.item, item) < 0 then
      node = after
    else
      path[level] = node
      level = level - 1
    end
  end
  return path
end

function SkipList:insert(item)
  local path = self:predecessors(item)
  local height = 1
  while height < #path and nextRandom(3) == 0 do height = height + 1 end
  local node = newNode(item, height)
  for level = 1, height do
    node.forward[level] = path[level].forward[level]
    path[level].forward[level] = node
  end
  self.size = self.size + 1
end

function SkipList:remove(item)
  local path = self:predecessors(item)
  local node = path[1].forward[1]
  if not node or self.compare(node.item, item) ~= 0 then return false end
  for level = 1, #node.forward do path[level].forward[level] = node.forward[level] end
  self.size = self.size - 1
  return true
end

--- Visits the items from `first` on, until `visit` gives false.
---@param visit fun(item: any): boolean
function SkipList:scan(first, visit)
  local node = self:predecessors(first)[1].forward[1]
  while node and visit(node.item) do node = node.forward[1] end
end

local board = SkipList.new(function(a, b) return a.score ~= b.score and b.score - a.score or a.id - b.id end)
local players = {}
for id = 0, 4999 do
  local player = { id = id, score = nextRandom(1000) }
  players[id + 1] = player
  board:insert(player)
end

local rivalSum = 0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  local player = players[nextRandom(#players) + 1]
  board:remove(player)
  player.score = player.score + nextRandom(41) - 15
  board:insert(player)
  if round % 4 == 0 then
    local seen = 0
    board:scan(player, function(rival)
      rivalSum = (rivalSum + rival.id) % 1000000007
      seen = seen + 1
      return seen < 10
    end)
  end
end

local leader = board.head.forward[1].item
print(string.format("leader %d with %d of %d", leader.id, leader.score, board.size))
print(string.format("rivals %d", rivalSum))
