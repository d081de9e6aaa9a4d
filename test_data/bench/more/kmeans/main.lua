-- Clustering: N times, sort 1,000 points of six dimensions into eight groups by the k-means method.

local DIMENSIONS, GROUPS = 6, 8
local state = 123

local function uniform()
  state = state * 48271 % 2147483647
  return state / 2147483647
end

---@param count integer
---@param value number
local function filled(count, value)
  local array = {}
  for i = 1, count do array[i] = value end
  return array
end

---@param count integer
local function make_points(count)
  local points = {}
  for i = 1, count do
    local point = {}
    for d = 1, DIMENSIONS do point[d] = ((i - 1) % 11) * (d + 1) % 7 + 3 * (uniform() + uniform()) end
    points[i] = point
  end
  return points
end

---@param a number[]
---@param b number[]
local function distance2(a, b)
  local sum = 0.0
  for d = 1, #a do
    local gap = a[d] - b[d]
    sum = sum + gap * gap
  end
  return sum
end

---@param point number[]
---@param centres number[][]
local function nearest(point, centres)
  local best, least = 1, math.huge
  for c = 1, #centres do
    local distance = distance2(point, centres[c])
    if distance < least then best, least = c, distance end
  end
  return best
end

---@param points number[][]
local function cluster(points)
  local centres, labels = {}, filled(#points, -1)
  for c = 1, GROUPS do centres[c] = points[c] end
  local passes, moved = 0, true
  while moved and passes < 20 do
    moved = false
    passes = passes + 1
    local sums, counts = {}, filled(GROUPS, 0)
    for c = 1, GROUPS do sums[c] = filled(DIMENSIONS, 0.0) end
    for i = 1, #points do
      local label = nearest(points[i], centres)
      if label ~= labels[i] then moved = true end
      labels[i] = label
      counts[label] = counts[label] + 1
      for d = 1, DIMENSIONS do sums[label][d] = sums[label][d] + points[i][d] end
    end
    for c = 1, GROUPS do
      if counts[c] > 0 then
        local centre = {}
        for d = 1, DIMENSIONS do centre[d] = sums[c][d] / counts[c] end
        centres[c] = centre
      end
    end
  end
  local spread = 0.0
  for i = 1, #points do spread = spread + distance2(points[i], centres[labels[i]]) end
  return { passes = passes, spread = spread / #points }
end

local passes, spread = 0, 0.0
for _ = 1, tonumber(arg[1]) or 0 do
  local result = cluster(make_points(1000))
  passes = passes + result.passes
  spread = spread + result.spread
end
print(string.format("passes %d spread %.5f", passes, spread))
