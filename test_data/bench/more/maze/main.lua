-- Breadth-first search: N mazes of text rows, with a queue of pairs and a map of the places seen.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local DIRECTIONS = { { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } }

---@param size integer
local function make_maze(size)
  local rows = {}
  for y = 1, size do
    local row = {}
    for x = 1, size do row[x] = below(4) == 0 and "#" or "." end
    rows[y] = table.concat(row)
  end
  return rows
end

---@param maze string[]
local function farthest(maze)
  local size, seen, queue, head, longest = #maze, { ["20,20"] = 0 }, { { 20, 20 } }, 1, 0
  while queue[head] do
    local here = queue[head]
    head = head + 1
    local steps = seen[here[1] .. "," .. here[2]]
    if steps > longest then longest = steps end
    for d = 1, 4 do
      local x, y = here[1] + DIRECTIONS[d][1], here[2] + DIRECTIONS[d][2]
      if x >= 0 and y >= 0 and x < size and y < size and maze[y + 1]:sub(x + 1, x + 1) ~= "#" then
        local key = x .. "," .. y
        if not seen[key] then
          seen[key] = steps + 1
          queue[#queue + 1] = { x, y }
        end
      end
    end
  end
  return longest
end

local total = 0
for _ = 1, tonumber(arg[1]) do total = total + farthest(make_maze(60)) end
print("total " .. total)
