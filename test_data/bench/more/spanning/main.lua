-- Graph algorithm: N minimum spanning trees, from edges as triples, a merge sort and disjoint sets.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@param items table[]
local function slice(items, first, last)
  local part = {}
  for i = first, last do part[i - first + 1] = items[i] end
  return part
end

---@param items table[]
---@param key function
local function merge_sort(items, key)
  if #items <= 1 then return items end
  local middle = floor(#items / 2)
  local left = merge_sort(slice(items, 1, middle), key)
  local right = merge_sort(slice(items, middle + 1, #items), key)
  local merged, i, j = {}, 1, 1
  for k = 1, #items do
    if right[j] == nil or (left[i] ~= nil and key(left[i]) <= key(right[j])) then
      merged[k], i = left[i], i + 1
    else
      merged[k], j = right[j], j + 1
    end
  end
  return merged
end

---@param parents integer[]
---@param node integer
local function root_of(parents, node)
  if parents[node] ~= node then parents[node] = root_of(parents, parents[node]) end
  return parents[node]
end

local total = 0
for _ = 1, tonumber(arg[1]) do
  local edges, parents = {}, {}
  for i = 1, 4000 do edges[i] = { below(1000), below(1000), below(500) } end
  for node = 0, 999 do parents[node] = node end
  for _, edge in ipairs(merge_sort(edges, function(edge) return edge[3] end)) do
    local a, b = root_of(parents, edge[1]), root_of(parents, edge[2])
    if a ~= b then
      parents[a] = b
      total = total + edge[3]
    end
  end
end
print(string.format("total %d", total))
