-- Simulation: N steps of cars and lorries that brake, dawdle and change lanes on a ring road.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local LENGTH = 2000

local Vehicle = {}
Vehicle.__index = Vehicle

function Vehicle.limit() return 5 end
function Vehicle.overtakes() return true end

---@param road table[]
---@param lane integer
function Vehicle:gap(road, lane)
  local free = 0
  while free < self.limit() and not road[lane][(self.place + free + 1) % LENGTH] do free = free + 1 end
  return free
end

---@param road table[]
function Vehicle:drive(road)
  road[self.lane][self.place] = false
  local gap, other = self:gap(road, self.lane), 3 - self.lane
  if gap <= self.speed and self.overtakes() and not road[other][self.place] and self:gap(road, other) > gap then
    self.lane = other
    gap = self:gap(road, other)
  end
  self.speed = math.min(self.speed + 1, gap)
  if self.speed > 0 and below(10) < 2 then self.speed = self.speed - 1 end
  self.place = (self.place + self.speed) % LENGTH
  road[self.lane][self.place] = self
end

local Lorry = { gap = Vehicle.gap, drive = Vehicle.drive }
Lorry.__index = Lorry

function Lorry.limit() return 3 end
function Lorry.overtakes() return false end

local road, vehicles = { {}, {} }, {}
for place = 0, LENGTH - 1 do road[1][place], road[2][place] = false, false end
for i = 0, 499 do
  local vehicle = setmetatable({ lane = i % 2 + 1, place = i * 4, speed = 0 }, i % 6 == 0 and Lorry or Vehicle)
  road[vehicle.lane][vehicle.place] = vehicle
  vehicles[i + 1] = vehicle
end
local distance, standing = 0, 0
for _ = 1, rounds do
  for _, vehicle in ipairs(vehicles) do
    vehicle:drive(road)
    distance = distance + vehicle.speed
    if vehicle.speed == 0 then standing = standing + 1 end
  end
end
print("distance " .. distance .. " standing " .. standing)
