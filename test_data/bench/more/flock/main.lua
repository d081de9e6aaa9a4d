-- Simulation: N steps of a flock of birds, whose positions and speeds are immutable vectors.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@class Vec
---@field x number
---@field y number
local Vec = {}
Vec.__index = Vec

---@return Vec
local function vec(x, y) return setmetatable({ x = x, y = y }, Vec) end
function Vec:plus(other) return vec(self.x + other.x, self.y + other.y) end
function Vec:minus(other) return vec(self.x - other.x, self.y - other.y) end
function Vec:times(factor) return vec(self.x * factor, self.y * factor) end
function Vec:length() return math.sqrt(self.x * self.x + self.y * self.y) end

---@param bird table
---@param flock table[]
local function steer(bird, flock)
  local centre, away, near = vec(0, 0), vec(0, 0), 0
  for _, other in ipairs(flock) do
    if other ~= bird then
      local offset = bird.position:minus(other.position)
      local distance = offset:length()
      if distance < 60 then
        centre = centre:plus(other.position)
        near = near + 1
        if distance < 10 then away = away:plus(offset) end
      end
    end
  end
  if near > 0 then
    bird.speed = bird.speed:plus(centre:times(1 / near):minus(bird.position):times(0.01)):plus(away:times(0.05))
  end
  if bird.speed:length() > 3 then bird.speed = bird.speed:times(3 / bird.speed:length()) end
end

local flock = {}
for i = 1, 150 do flock[i] = { position = vec(below(200), below(200)), speed = vec(0, 0) } end
for _ = 1, tonumber(arg[1]) do
  for _, bird in ipairs(flock) do steer(bird, flock) end
  for _, bird in ipairs(flock) do bird.position = bird.position:plus(bird.speed) end
end
local spread = 0
for _, bird in ipairs(flock) do spread = spread + bird.position:length() end
print(string.format("spread %d", floor(spread)))
