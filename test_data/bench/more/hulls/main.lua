-- Geometry: N times, peel 1,500 points into nested convex hulls, and add up their areas.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local Point = {}
Point.__index = Point

---@param x number
---@param y number
function Point.new(x, y) return setmetatable({ x = x, y = y, used = false }, Point) end
---@param other table
function Point:minus(other) return Point.new(self.x - other.x, self.y - other.y) end
---@param other table
function Point:cross(other) return self.x * other.y - self.y * other.x end

---@param points table[]
local function chain(points)
  local hull, count = {}, 0
  for _, point in ipairs(points) do
    while count >= 2 do
      local base = hull[count - 1]
      if hull[count]:minus(base):cross(point:minus(base)) > 0 then break end
      hull[count], count = nil, count - 1
    end
    count = count + 1
    hull[count] = point
  end
  hull[count] = nil
  return hull
end

---@param polygon table[]
local function area(polygon)
  local twice = 0
  for i = 1, #polygon do twice = twice + polygon[i]:cross(polygon[i % #polygon + 1]) end
  return twice / 2
end

local layers, total = 0, 0.0
for _ = 1, rounds do
  local points = {}
  for i = 1, 1500 do points[i] = Point.new(below(100000) / 64 + (i - 1) / 131072, below(100000) / 64) end
  table.sort(points, function(a, b) return a.x < b.x end)
  while #points >= 3 do
    local hull, reversed, count = chain(points), {}, #points
    for i = 1, count do reversed[i] = points[count + 1 - i] end
    for _, point in ipairs(chain(reversed)) do hull[#hull + 1] = point end
    for _, point in ipairs(hull) do point.used = true end
    points = {}
    for _, point in ipairs(reversed) do
      if not point.used then points[#points + 1] = point end
    end
    total = total + area(hull)
    layers = layers + 1
  end
end
print(string.format("layers %d area %.0f", layers, math.floor(total)))
