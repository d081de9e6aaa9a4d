-- Collections: N moves of a run of songs to the front of a list that is a treap.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

---@param node table?
local function sizeOf(node) return node and node.size or 0 end

---@param node table
local function resized(node)
  node.size = sizeOf(node.left) + 1 + sizeOf(node.right)
  return node
end

---@param first table?
---@param second table?
local function join(first, second)
  if not first then return second end
  if not second then return first end
  if first.priority > second.priority then
    first.right = join(first.right, second)
    return resized(first)
  end
  second.left = join(first, second.left)
  return resized(second)
end

---@param node table?
---@param count integer
local function split(node, count)
  if not node then return nil, nil end
  if sizeOf(node.left) >= count then
    local front, rest = split(node.left, count)
    node.left = rest
    return front, resized(node)
  end
  local front, rest = split(node.right, count - sizeOf(node.left) - 1)
  node.right = front
  return resized(node), rest
end

local list, played = nil, 0
for song = 0, 2999 do list = join(list, { song = song, priority = below(1000000), size = 1 }) end
for _ = 1, rounds do
  local before, rest = split(list, below(2900))
  local run, after = split(rest, 1 + below(100))
  played = played + assert(run).song
  list = join(run, join(before, after))
end
print("played " .. played .. " of " .. sizeOf(list))
