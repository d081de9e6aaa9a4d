-- Nested arrays: N generations of Conway's Life on a 100 by 100 torus.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@param grid integer[][]
local function step(grid)
  local size, after = #grid, {}
  for y = 1, size do
    local row = {}
    for x = 1, size do
      local alive = 0
      for dy = -2, 0 do
        local line = grid[(y + dy + size) % size + 1]
        for dx = -2, 0 do alive = alive + line[(x + dx + size) % size + 1] end
      end
      row[x] = (alive == 3 or (alive == 4 and grid[y][x] == 1)) and 1 or 0
    end
    after[y] = row
  end
  return after
end

local grid, hash = {}, 0
for y = 1, 100 do
  grid[y] = {}
  for x = 1, 100 do grid[y][x] = below(2) end
end
for round = 0, tonumber(arg[1]) - 1 do
  grid = step(grid)
  for _, cell in ipairs(grid[round % 100 + 1]) do hash = (hash * 31 + cell) % 1000003 end
end
print(string.format("hash %d", hash))
