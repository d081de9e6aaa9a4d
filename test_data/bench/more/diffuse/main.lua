-- Float stencil: N steps of heat spreading over a plate with cold edges and random sparks.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@type fun(width: integer, height: integer): number[][]
local function make_grid(width, height)
  local grid = {}
  for y = 1, height do
    local row = {}
    for x = 1, width do row[x] = 0 end
    grid[y] = row
  end
  return grid
end

---@type fun(source: number[][], target: number[][], rate: number)
local function spread(source, target, rate)
  for y = 2, #source - 1 do
    local above, row, under = source[y - 1], source[y], source[y + 1]
    local out = target[y]
    for x = 2, #row - 1 do
      local around = above[x] + under[x] + row[x - 1] + row[x + 1]
      out[x] = row[x] + rate * (around - 4 * row[x])
    end
  end
end

---@param grid number[][]
local function report(grid)
  local total, peak = 0.0, 0.0
  for _, row in ipairs(grid) do
    for _, heat in ipairs(row) do
      total = total + heat
      peak = math.max(peak, heat)
    end
  end
  print(string.format("total %d", floor(total * 1000)))
  print(string.format("peak %d", floor(peak * 1000000)))
end

local width, height = 160, 120
local plate = make_grid(width, height)
local spare = make_grid(width, height)
for _ = 1, tonumber(arg[1]) do
  local y = 2 + below(height - 2)
  local x = 2 + below(width - 2)
  plate[y][x] = plate[y][x] + 50.5
  spread(plate, spare, 0.2)
  plate, spare = spare, plate
end
report(plate)
