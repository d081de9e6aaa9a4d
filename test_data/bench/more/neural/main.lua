-- Machine learning: train a small network for N epochs to tell points in a ring from those outside it.

local abs = math.abs
local seed = 31337

local function uniform()
  seed = seed * 48271 % 2147483647
  return seed / 2147483647 * 2 - 1
end

local function zero() return 0 end

---@param size integer
---@param make fun(): any
local function vector(size, make)
  local values = {}
  for i = 1, size do values[i] = make() end
  return values
end

---@param a number[]
---@param b number[]
local function dot(a, b)
  local sum = 0
  for i = 1, #a do sum = sum + a[i] * b[i] end
  return sum
end

---@class Dense
---@field weights number[][]
---@field biases number[]
local Dense = {}
Dense.__index = Dense

function Dense.new(inputs, outputs)
  local weights = vector(outputs, function() return vector(inputs, uniform) end)
  return setmetatable({ weights = weights, biases = vector(outputs, zero), input = {} }, Dense)
end

function Dense:forward(x)
  self.input = x
  local y = {}
  for j = 1, #self.weights do y[j] = dot(self.weights[j], x) + self.biases[j] end
  return y
end

function Dense:backward(gradient, rate)
  local back = vector(#self.input, zero)
  for j = 1, #gradient do
    local row = self.weights[j]
    for i = 1, #row do
      back[i] = back[i] + row[i] * gradient[j]
      row[i] = row[i] - rate * gradient[j] * self.input[i]
    end
    self.biases[j] = self.biases[j] - rate * gradient[j]
  end
  return back
end

---@class Softsign
local Softsign = {}
Softsign.__index = Softsign

function Softsign.new() return setmetatable({ input = {} }, Softsign) end

function Softsign:forward(x)
  self.input = x
  local y = {}
  for i = 1, #x do y[i] = x[i] / (1 + abs(x[i])) end
  return y
end

function Softsign:backward(gradient)
  local back = {}
  for i = 1, #gradient do
    local d = 1 + abs(self.input[i])
    back[i] = gradient[i] / (d * d)
  end
  return back
end

---@class Network
---@field layers table[]
local Network = {}
Network.__index = Network

function Network:predict(x)
  for _, layer in ipairs(self.layers) do x = layer:forward(x) end
  return x[1]
end

function Network:train(sample, rate)
  local miss = self:predict(sample.point) - sample.label
  local gradient = { miss }
  for i = #self.layers, 1, -1 do gradient = self.layers[i]:backward(gradient, rate) end
  return miss * miss
end

local function makeSample()
  local point = vector(2, uniform)
  local radius = dot(point, point)
  return { point = point, label = radius > 0.2 and radius < 0.7 and 1 or -1 }
end

local training = vector(300, makeSample)
local testing = vector(300, makeSample)
local network = setmetatable({
  layers = { Dense.new(2, 24), Softsign.new(), Dense.new(24, 16), Softsign.new(), Dense.new(16, 1), Softsign.new() },
}, Network)
local loss = 0
for _ = 1, tonumber(arg[1]) or 0 do
  loss = 0
  for _, sample in ipairs(training) do loss = loss + network:train(sample, 0.02) end
end
local right = 0
for _, sample in ipairs(testing) do
  if network:predict(sample.point) * sample.label > 0 then right = right + 1 end
end
print(string.format("loss %d right %d", math.floor(loss * 1000), right))
