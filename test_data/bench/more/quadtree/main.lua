-- Maps and games: N times, put 2,000 places into a quadtree, and visit those near 600 others.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local Quad = {}
Quad.__index = Quad

---@param left number
---@param top number
---@param size number
function Quad.new(left, top, size) return setmetatable({ left = left, top = top, size = size, places = {} }, Quad) end

---@param place table
function Quad:insert(place)
  if self.children then
    local half = self.size / 2
    self.children[(place.x >= self.left + half and 2 or 1) + (place.y >= self.top + half and 2 or 0)]:insert(place)
    return
  end
  self.places[#self.places + 1] = place
  if #self.places > 6 and self.size > 1 then self:split() end
end

function Quad:split()
  local half, places = self.size / 2, self.places
  self.places, self.children = {}, {}
  for i = 0, 3 do self.children[i + 1] = Quad.new(self.left + i % 2 * half, self.top + math.floor(i / 2) * half, half) end
  for _, place in ipairs(places) do self:insert(place) end
end

---@param x number
---@param y number
---@param radius number
---@param visit fun(place: table)
function Quad:near(x, y, radius, visit)
  if x + radius < self.left or x - radius > self.left + self.size then return end
  if y + radius < self.top or y - radius > self.top + self.size then return end
  for _, place in ipairs(self.places) do
    local dx, dy = place.x - x, place.y - y
    if dx * dx + dy * dy <= radius * radius then visit(place) end
  end
  if self.children then
    for _, child in ipairs(self.children) do child:near(x, y, radius, visit) end
  end
end

local function coordinate() return below(102400) / 100 end

local found, people = 0, 0
for _ = 1, rounds do
  local root = Quad.new(0, 0, 1024)
  for _ = 1, 2000 do root:insert({ x = coordinate(), y = coordinate(), people = below(900) }) end
  for _ = 1, 600 do
    root:near(coordinate(), coordinate(), 50, function(place)
      found = found + 1
      people = people + place.people
    end)
  end
end
print("found " .. found .. " people " .. people)
