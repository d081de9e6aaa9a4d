-- Balanced trees: N times, fill an AVL tree with random keys, look keys up and walk it in order.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local max = math.max

local function height_of(node)
  return node and node.height or 0
end

local function update(node)
  node.height = 1 + max(height_of(node.left), height_of(node.right))
  return node
end

local function tilt_of(node)
  return height_of(node.left) - height_of(node.right)
end

local function rotate_left(node)
  local top = node.right
  node.right = top.left
  top.left = update(node)
  return update(top)
end

local function rotate_right(node)
  local top = node.left
  node.left = top.right
  top.right = update(node)
  return update(top)
end

local function rebalance(node)
  local tilt = tilt_of(node)
  if tilt > 1 then
    if tilt_of(node.left) < 0 then node.left = rotate_left(node.left) end
    return rotate_right(node)
  end
  if tilt < -1 then
    if tilt_of(node.right) > 0 then node.right = rotate_right(node.right) end
    return rotate_left(node)
  end
  return update(node)
end

---@type fun(node: any, key: integer, value: integer): table
local function insert(node, key, value)
  if not node then return { key = key, value = value, height = 1, left = false, right = false } end
  if key < node.key then
    node.left = insert(node.left, key, value)
  elseif key > node.key then
    node.right = insert(node.right, key, value)
  else
    node.value = value
  end
  return rebalance(node)
end

---@type fun(node: any, key: integer): any
local function find(node, key)
  while node and node.key ~= key do
    if key < node.key then node = node.left else node = node.right end
  end
  return node
end

---@type fun(node: any, visit: function)
local function walk(node, visit)
  if not node then return end
  walk(node.left, visit)
  visit(node.key, node.value)
  walk(node.right, visit)
end

local found, heights, hash = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local root
  for i = 0, 4999 do
    root = insert(root, below(20000), i)
    if i % 500 == 499 then walk(root, function(key, value) hash = (hash * 31 + key + value) % 1000003 end) end
  end
  for _ = 1, 10000 do
    if find(root, below(20000)) then found = found + 1 end
  end
  heights = heights + height_of(root)
end
print(string.format("found %d\nheights %d\nhash %d", found, heights, hash))
