-- Simulation: N frames of a cloth of 24 by 24 knots, which hangs in a gusty wind above a floor.

local Knot = {}
Knot.__index = Knot

---@param x number
---@param y number
---@param pinned boolean
function Knot.new(x, y, pinned)
  return setmetatable({ x = x, y = y, z = 0.0, oldX = x, oldY = y, oldZ = 0.0, pinned = pinned }, Knot)
end

function Knot:shift(dx, dy, dz)
  if self.pinned then return end
  self.x = self.x + dx
  self.y = self.y + dy
  self.z = self.z + dz
end

---@param wind number
function Knot:advance(wind)
  local dx = (self.x - self.oldX) * 0.98
  local dy = (self.y - self.oldY) * 0.98
  local dz = (self.z - self.oldZ) * 0.98
  self.oldX, self.oldY, self.oldZ = self.x, self.y, self.z
  self:shift(dx, dy - 0.01, dz + wind)
  if self.y < -24.0 then self.y = -24.0 end
end

local Thread = {}
Thread.__index = Thread

function Thread.new(a, b) return setmetatable({ a = a, b = b, rest = 1.0 }, Thread) end

--- Pulls the ends together, and gives the length that it had.
function Thread:relax()
  local dx = self.b.x - self.a.x
  local dy = self.b.y - self.a.y
  local dz = self.b.z - self.a.z
  local length = math.sqrt(dx * dx + dy * dy + dz * dz)
  if length > self.rest then
    local pull = (length - self.rest) / length * 0.5
    self.a:shift(dx * pull, dy * pull, dz * pull)
    self.b:shift(-dx * pull, -dy * pull, -dz * pull)
  end
  return length
end

local Cloth = {}
Cloth.__index = Cloth

---@param side integer
function Cloth.new(side)
  local knots, threads = {}, {}
  for row = 0, side - 1 do
    for column = 0, side - 1 do
      local knot = Knot.new(column, -row, row == 0 and column % 4 == 0)
      local index = #knots + 1
      if column > 0 then threads[#threads + 1] = Thread.new(knots[index - 1], knot) end
      if row > 0 then threads[#threads + 1] = Thread.new(knots[index - side], knot) end
      knots[index] = knot
    end
  end
  return setmetatable({ knots = knots, threads = threads, longest = 0.0 }, Cloth)
end

---@param wind number
function Cloth:step(wind)
  for _, knot in ipairs(self.knots) do knot:advance(wind) end
  for _ = 1, 4 do
    for _, thread in ipairs(self.threads) do self.longest = math.max(self.longest, thread:relax()) end
  end
end

local cloth = Cloth.new(24)
for frame = 0, (tonumber(arg[1]) or 0) - 1 do
  cloth:step((math.abs(frame % 200 - 100) - 40) * 0.0001)
end
local height, depth = 0.0, 0.0
for _, knot in ipairs(cloth.knots) do
  height = height + knot.y
  depth = depth + knot.z
end
print(string.format("height %.4f depth %.4f longest %.4f", height, depth, cloth.longest))
