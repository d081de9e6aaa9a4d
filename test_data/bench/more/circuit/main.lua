-- Logic simulation: N clock cycles of a 16-bit accumulator and a shift register, built from single gates.

---@param parent table?
local function class(parent)
  local made = setmetatable({}, parent)
  made.__index = made
  return made
end

---@class Wire
local Wire = class()
function Wire.new() return setmetatable({ level = false, toggles = 0 }, Wire) end
function Wire:isHigh() return self.level end
function Wire:getToggles() return self.toggles end

---@param level boolean
function Wire:drive(level)
  if level ~= self.level then
    self.level = level
    self.toggles = self.toggles + 1
  end
end

---@class Gate
---@field left Wire
---@field right Wire
---@field output Wire
---@field compute function
local Gate = class()
function Gate:new(left, right, output) return setmetatable({ left = left, right = right, output = output }, self) end
function Gate:update() self.output:drive(self:compute(self.left:isHigh(), self.right:isHigh())) end

local AndGate, OrGate, XorGate, XnorGate = class(Gate), class(Gate), class(Gate), class(Gate)
function AndGate.compute(_, a, b) return a and b end
function OrGate.compute(_, a, b) return a or b end
function XorGate.compute(_, a, b) return a ~= b end
function XnorGate.compute(_, a, b) return a == b end

---@class FlipFlop
---@field input Wire
---@field output Wire
local FlipFlop = class()
function FlipFlop.new(input, output) return setmetatable({ input = input, output = output, held = false }, FlipFlop) end
function FlipFlop:sample() self.held = self.input:isHigh() end
function FlipFlop:commit() self.output:drive(self.held) end

---@class Circuit
---@field wires Wire[]
---@field gates Gate[]
---@field flipFlops FlipFlop[]
local Circuit = class()
function Circuit.new() return setmetatable({ wires = {}, gates = {}, flipFlops = {} }, Circuit) end

function Circuit:newWire()
  local wire = Wire.new()
  table.insert(self.wires, wire)
  return wire
end

---@param width integer
function Circuit:newBus(width)
  local bus = {}
  for i = 1, width do bus[i] = self:newWire() end
  return bus
end

---@param gate Gate
function Circuit:add(gate)
  table.insert(self.gates, gate)
  return gate.output
end

function Circuit:latch(input, output) table.insert(self.flipFlops, FlipFlop.new(input, output)) end

function Circuit:tick()
  for _, gate in ipairs(self.gates) do gate:update() end
  for _, flipFlop in ipairs(self.flipFlops) do flipFlop:sample() end
  for _, flipFlop in ipairs(self.flipFlops) do flipFlop:commit() end
end

function Circuit:totalToggles()
  local total = 0
  for _, wire in ipairs(self.wires) do total = total + wire:getToggles() end
  return total
end

---@param circuit Circuit
local function buildNoise(circuit)
  local bus = circuit:newBus(16)
  local upper = circuit:add(XorGate:new(bus[16], bus[15], circuit:newWire()))
  local lower = circuit:add(XorGate:new(bus[13], bus[4], circuit:newWire()))
  circuit:latch(circuit:add(XnorGate:new(upper, lower, circuit:newWire())), bus[1])
  for i = 2, 16 do circuit:latch(bus[i - 1], bus[i]) end
  return bus
end

---@param circuit Circuit
---@param input Wire[]
local function buildAccumulator(circuit, input)
  local total = circuit:newBus(16)
  local carry = circuit:newWire()
  for i = 1, 16 do
    local half = circuit:add(XorGate:new(input[i], total[i], circuit:newWire()))
    local both = circuit:add(AndGate:new(input[i], total[i], circuit:newWire()))
    local passed = circuit:add(AndGate:new(half, carry, circuit:newWire()))
    circuit:latch(circuit:add(XorGate:new(half, carry, circuit:newWire())), total[i])
    carry = circuit:add(OrGate:new(both, passed, circuit:newWire()))
  end
  return total
end

---@param bus Wire[]
local function readBus(bus)
  local value = 0
  for i = #bus, 1, -1 do value = value * 2 + (bus[i]:isHigh() and 1 or 0) end
  return value
end

local circuit = Circuit.new()
local total = buildAccumulator(circuit, buildNoise(circuit))
local checksum = 0
for _ = 1, tonumber(arg[1]) or 0 do
  circuit:tick()
  checksum = (checksum * 31 + readBus(total)) % 1000003
end
print(string.format("accumulator %d checksum %d", readBus(total), checksum))
print(string.format("toggles %d", circuit:totalToggles()))
