-- Agent-based model: N days of an epidemic among 3,000 people who wander about a town.

local floor = math.floor

---@alias Health { kind: string, days: integer?, days_left: integer?, strength: integer? }

local SUSCEPTIBLE = { kind = "susceptible" }

local state = 2718
---@param limit integer
local function below(limit)
  state = (state * 69069 + 12345) % 4294967296
  return floor(state / 65536) % limit
end

---@class Position
---@field x integer
---@field y integer
local Position = {}
Position.__index = Position

function Position.new(x, y) return setmetatable({ x = x, y = y }, Position) end

function Position:moved(dx, dy, size)
  return Position.new((self.x + dx + size) % size, (self.y + dy + size) % size)
end

function Position:block() return floor(self.x / 8) .. ":" .. floor(self.y / 8) end

---@param health Health
---@param exposure integer
local function next_day(health, exposure)
  local kind = health.kind
  if kind == "susceptible" then
    if exposure > 0 and below(100) < exposure then return { kind = "exposed", days = 2 + below(3) } end
    return health
  elseif kind == "exposed" then
    if health.days > 0 then return { kind = "exposed", days = health.days - 1 } end
    return { kind = "infectious", days_left = 6, strength = 2 + below(6) }
  elseif kind == "infectious" then
    if health.days_left > 0 then
      return { kind = "infectious", days_left = health.days_left - 1, strength = health.strength }
    end
    return { kind = "immune", days = 20 + below(40) }
  end
  return health.days > 0 and { kind = "immune", days = health.days - 1 } or SUSCEPTIBLE
end

---@class Town
---@field size integer
---@field people table[]
local Town = {}
Town.__index = Town

---@param population integer
function Town.new(population)
  local town = setmetatable({ size = 240, people = {} }, Town)
  for i = 1, population do
    local health = i % 100 == 1 and { kind = "exposed", days = 0 } or SUSCEPTIBLE
    town.people[i] = { position = Position.new(below(town.size), below(town.size)), health = health }
  end
  return town
end

--- Gives the number of people who are infectious.
function Town:step()
  local exposure = {}
  local infectious = 0
  for _, person in ipairs(self.people) do
    person.position = person.position:moved(below(9) - 4, below(9) - 4, self.size)
    if person.health.kind == "infectious" then
      local block = person.position:block()
      exposure[block] = (exposure[block] or 0) + person.health.strength * 4
      infectious = infectious + 1
    end
  end
  for _, person in ipairs(self.people) do
    person.health = next_day(person.health, exposure[person.position:block()] or 0)
  end
  return infectious
end

local town = Town.new(3000)
local peak, peak_day, sick_days = 0, 0, 0
for day = 0, (tonumber(arg[1]) or 0) - 1 do
  local infectious = town:step()
  sick_days = sick_days + infectious
  if infectious > peak then
    peak, peak_day = infectious, day
  end
end
print(string.format("peak %d on day %d", peak, peak_day))
print(string.format("sick days %d", sick_days))
