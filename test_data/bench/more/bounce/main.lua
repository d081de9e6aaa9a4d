-- Bouncing balls: N times, throw 100 balls into a box and count how often they hit its walls in 50 steps.

local Random = {}
Random.__index = Random

---@param seed integer
function Random.new(seed) return setmetatable({ seed = seed }, Random) end

---@param limit integer
function Random:next(limit)
  self.seed = (self.seed * 4093 + 377) % 65521
  return self.seed % limit
end

local Vector = {}
Vector.__index = Vector

---@param capacity integer
function Vector.new(capacity)
  local storage = {}
  for i = 1, capacity do storage[i] = false end
  return setmetatable({ storage = storage, size = 0 }, Vector)
end

function Vector:append(item)
  if self.size == #self.storage then
    local larger = {}
    for i = 1, 2 * self.size do larger[i] = self.storage[i] or false end
    self.storage = larger
  end
  self.size = self.size + 1
  self.storage[self.size] = item
end

---@param action fun(item: any)
function Vector:forEach(action)
  for i = 1, self.size do action(self.storage[i]) end
end

local Ball = {}
Ball.__index = Ball

function Ball.new(random)
  local x = random:next(640)
  local y = random:next(480)
  local dx = random:next(201) - 100
  local dy = random:next(201) - 100
  return setmetatable({ x = x, y = y, dx = dx, dy = dy }, Ball)
end

---@param width integer
---@param height integer
function Ball:step(width, height)
  local hit = false
  self.x = self.x + self.dx
  self.y = self.y + self.dy
  if self.x < 0 then
    self.x, self.dx, hit = -self.x, math.abs(self.dx), true
  elseif self.x > width then
    self.x, self.dx, hit = 2 * width - self.x, -math.abs(self.dx), true
  end
  if self.y < 0 then
    self.y, self.dy, hit = -self.y, math.abs(self.dy), true
  elseif self.y > height then
    self.y, self.dy, hit = 2 * height - self.y, -math.abs(self.dy), true
  end
  return hit
end

---@param count number
---@param action fun()
local function timesRepeat(count, action)
  for _ = 1, count do action() end
end

local random = Random.new(2024)
local hits, places = 0, 0
timesRepeat(tonumber(arg[1]) or 0, function()
  local balls = Vector.new(16)
  timesRepeat(100, function() balls:append(Ball.new(random)) end)
  timesRepeat(50, function()
    balls:forEach(function(ball)
      if ball:step(640, 480) then hits = hits + 1 end
    end)
  end)
  balls:forEach(function(ball) places = (places + ball.x * 3 + ball.y) % 1000003 end)
end)
print(string.format("hits %d places %d", hits, places))
