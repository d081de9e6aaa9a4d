-- Discrete-event simulation: N customers queue for four tellers, who also take breaks.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@class Bank
---@field agenda table[] latest event first
---@field line integer[] arrival times of those waiting
---@field idle integer
---@field served integer
---@field lost integer
---@field spent integer
---@field breaks integer
---@field expected integer
local Bank = {}
Bank.__index = Bank

---@class Arrival
---@field time integer
local Arrival = {}
Arrival.__index = Arrival

---@param bank Bank
function Arrival:happen(bank)
  bank.expected = bank.expected - 1
  if bank.expected > 0 then bank:schedule(setmetatable({ time = self.time + 1 + below(20) }, Arrival)) end
  if #bank.line >= 8 then bank.lost = bank.lost + 1 else bank.line[#bank.line + 1] = self.time end
end

local BreakOver = {}
BreakOver.__index = BreakOver

---@param bank Bank
function BreakOver.happen(_, bank)
  bank.breaks = bank.breaks + 1
  bank.idle = bank.idle + 1
end

---@class Departure
---@field time integer
---@field arrived integer
local Departure = {}
Departure.__index = Departure

---@param bank Bank
function Departure:happen(bank)
  bank.served = bank.served + 1
  bank.spent = bank.spent + self.time - self.arrived
  if below(10) == 0 then
    bank:schedule(setmetatable({ time = self.time + 30 }, BreakOver))
  else
    bank.idle = bank.idle + 1
  end
end

---@param customers integer
---@return Bank
function Bank.new(customers)
  local bank = { agenda = {}, line = {}, idle = 4, served = 0, lost = 0, spent = 0, breaks = 0, expected = customers }
  return setmetatable(bank, Bank)
end

---@param event table
function Bank:schedule(event)
  local agenda = self.agenda
  local i = #agenda
  while i > 0 and agenda[i].time <= event.time do
    agenda[i + 1] = agenda[i]
    i = i - 1
  end
  agenda[i + 1] = event
end

function Bank:run()
  while #self.agenda > 0 do
    local event = table.remove(self.agenda)
    event:happen(self)
    if self.idle > 0 and #self.line > 0 then
      self.idle = self.idle - 1
      local time = event.time + 10 + below(55)
      self:schedule(setmetatable({ time = time, arrived = table.remove(self.line, 1) }, Departure))
    end
  end
end

local bank = Bank.new(floor(tonumber(arg[1]) or 0))
bank:schedule(setmetatable({ time = 0 }, Arrival))
bank:run()
print(string.format("served %d lost %d", bank.served, bank.lost))
print(string.format("spent %d breaks %d", bank.spent, bank.breaks))
