-- Simulation: N seconds in an office tower, where four elevators carry people between twenty floors.

local FLOORS, CAPACITY = 20, 8
local IDLE = { kind = "idle", left = 0 }
local seed = 31

---@param limit integer
local function random(limit)
  seed = seed * 16807 % 2147483647
  return seed % limit
end

local Elevator = {}
Elevator.__index = Elevator

function Elevator.new()
  local stops = {}
  for floor = 1, FLOORS do stops[floor] = false end
  return setmetatable({ floor = 1, heading = 1, state = IDLE, riders = {}, stops = stops, travelled = 0 }, Elevator)
end

---@param floor integer
function Elevator:cost(floor)
  local detour = ((floor - self.floor) * self.heading < 0 and self.state ~= IDLE) and FLOORS or 0
  return math.abs(floor - self.floor) + detour + 2 * #self.riders
end

function Elevator:hasStopAhead()
  local floor = self.floor + self.heading
  while floor >= 1 and floor <= FLOORS do
    if self.stops[floor] then return true end
    floor = floor + self.heading
  end
  return false
end

function Elevator:exchange(tower)
  self.stops[self.floor] = false
  for _, rider in ipairs(self.riders) do
    if rider.goal == self.floor then tower:deliver(rider) end
  end
  local staying = {}
  for _, rider in ipairs(self.riders) do
    if rider.goal ~= self.floor then staying[#staying + 1] = rider end
  end
  self.riders = staying
  local queue = tower.queues[self.floor]
  while #queue > 0 and #self.riders < CAPACITY do
    local rider = table.remove(queue, 1)
    self.riders[#self.riders + 1] = rider
    self.stops[rider.goal] = true
  end
end

function Elevator:decide(tower)
  if self.stops[self.floor] then
    self:exchange(tower)
    return { kind = "open", left = 3 }
  end
  if not self:hasStopAhead() then self.heading = -self.heading end
  return self:hasStopAhead() and { kind = "moving", left = 1 } or IDLE
end

function Elevator:tick(tower)
  local state = self.state
  if state.left > 0 then
    self.state = { kind = state.kind, left = state.left - 1 }
    return
  end
  if state.kind == "moving" then
    self.floor = self.floor + self.heading
    self.travelled = self.travelled + 1
  end
  self.state = self:decide(tower)
end

local Tower = {}
Tower.__index = Tower

function Tower.new()
  local cars, queues = {}, {}
  for i = 1, 4 do cars[i] = Elevator.new() end
  for i = 1, FLOORS do queues[i] = {} end
  return setmetatable({ now = 0, cars = cars, queues = queues, delivered = 0, totalTime = 0, longest = 0 }, Tower)
end

function Tower:deliver(rider)
  self.delivered = self.delivered + 1
  self.totalTime = self.totalTime + self.now - rider.since
  self.longest = math.max(self.longest, self.now - rider.since)
end

---@param floor integer
function Tower:dispatch(floor)
  for _, car in ipairs(self.cars) do
    if car.stops[floor] or (car.floor == floor and car.state ~= IDLE) then return end
  end
  local best = self.cars[1]
  for _, car in ipairs(self.cars) do
    if car:cost(floor) < best:cost(floor) then best = car end
  end
  best.stops[floor] = true
end

function Tower:tick()
  self.now = self.now + 1
  if random(5) == 0 then
    local origin = random(3) == 0 and 1 or random(FLOORS) + 1
    local goal = (origin + random(FLOORS - 1)) % FLOORS + 1
    table.insert(self.queues[origin], { origin = origin, goal = goal, since = self.now })
  end
  for floor = 1, FLOORS do
    if #self.queues[floor] > 0 then self:dispatch(floor) end
  end
  for _, car in ipairs(self.cars) do car:tick(self) end
end

local tower = Tower.new()
for _ = 1, tonumber(arg[1]) or 0 do tower:tick() end
local travelled = {}
for i, car in ipairs(tower.cars) do travelled[i] = string.format("%d", car.travelled) end
print(string.format("delivered %d time %d longest %d", tower.delivered, tower.totalTime, tower.longest))
print("travelled " .. table.concat(travelled, " "))
