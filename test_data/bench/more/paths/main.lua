-- Shortest paths: Dijkstra's algorithm with a binary heap, N times on one graph.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Edge { target: integer, weight: integer }

---@param heap Edge[]
---@param edge Edge
local function add(heap, edge)
  local at = #heap + 1
  while at > 1 do
    local parent = heap[floor(at / 2)]
    if parent.weight <= edge.weight then break end
    heap[at] = parent
    at = floor(at / 2)
  end
  heap[at] = edge
end

---@param heap Edge[]
local function take(heap)
  local count = #heap - 1
  local top, last = heap[1], heap[count + 1]
  heap[count + 1] = nil
  if count == 0 then return top end
  local at = 1
  while at * 2 <= count do
    local child = at * 2
    if child < count and heap[child + 1].weight < heap[child].weight then child = child + 1 end
    if last.weight <= heap[child].weight then break end
    heap[at] = heap[child]
    at = child
  end
  heap[at] = last
  return top
end

---@param graph Edge[][]
---@param start integer
local function total_distance(graph, start)
  local best, heap, total = {}, {}, 0
  for i = 1, #graph do best[i] = 1000000000 end
  add(heap, { target = start, weight = 0 })
  best[start] = 0
  while heap[1] do
    local nearest = take(heap)
    if nearest.weight <= best[nearest.target] then
      total = total + nearest.weight
      for _, edge in ipairs(graph[nearest.target]) do
        local distance = nearest.weight + edge.weight
        if distance < best[edge.target] then
          best[edge.target] = distance
          add(heap, { target = edge.target, weight = distance })
        end
      end
    end
  end
  return total
end

local graph = {}
for node = 1, 5000 do
  local edges = {}
  for i = 1, 6 do edges[i] = { target = 1 + below(5000), weight = 1 + below(99) } end
  graph[node] = edges
end
local hash = 0
for _ = 1, tonumber(arg[1]) do
  hash = (hash * 31 + total_distance(graph, 1 + below(5000))) % 1000003
end
print(string.format("hash %d", hash))
