-- Linear algebra: find the spectral norm of N matrices twice, from a formula and from a product of stored rows.

local SIZE = 48

---@param count integer
---@param value number
local function filled(count, value)
  local array = {}
  for i = 1, count do array[i] = value end
  return array
end

---@param a number[]
---@param b number[]
local function dot(a, b)
  local sum = 0
  for i = 1, #a do sum = sum + a[i] * b[i] end
  return sum
end

local Matrix = {}
Matrix.__index = Matrix

---@param size integer
function Matrix.new(size)
  local rows = {}
  for i = 1, size do rows[i] = filled(size, 0) end
  return setmetatable({ size = size, rows = rows }, Matrix)
end

function Matrix:fill(entry)
  for i = 1, self.size do
    for j = 1, self.size do self.rows[i][j] = entry(i, j) end
  end
  return self
end

function Matrix:times(other)
  local product = Matrix.new(self.size)
  for i = 1, self.size do
    local row = product.rows[i]
    for k = 1, self.size do
      local factor, source = self.rows[i][k], other.rows[k]
      for j = 1, self.size do row[j] = row[j] + factor * source[j] end
    end
  end
  return product
end

function Matrix:apply(vector)
  local result = {}
  for i, row in ipairs(self.rows) do result[i] = dot(row, vector) end
  return result
end

---@param entry fun(i: integer, j: integer): number
---@param vector number[]
local function applyFormula(entry, vector)
  local result = filled(SIZE, 0)
  for i = 1, SIZE do
    for j = 1, SIZE do result[i] = result[i] + entry(i, j) * vector[j] end
  end
  return result
end

--- The power method. `step` multiplies a vector by the matrix and then by its transpose.
---@param step fun(v: number[]): number[]
local function norm(step)
  local u = filled(SIZE, 1)
  local v = u
  for _ = 1, 12 do
    v = u
    u = step(v)
  end
  return math.sqrt(dot(u, v) / dot(v, v))
end

local byFormula, byProduct = 0.0, 0.0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  local shift = round % 5
  local function entry(i, j) return 1 / ((i + j - 2) * (i + j - 1) / 2 + i + shift) end
  local function transposed(i, j) return entry(j, i) end
  byFormula = byFormula + norm(function(v) return applyFormula(transposed, applyFormula(entry, v)) end)
  local gram = Matrix.new(SIZE):fill(transposed):times(Matrix.new(SIZE):fill(entry))
  byProduct = byProduct + norm(function(v) return gram:apply(v) end)
end
print(string.format("formula %.7f product %.7f", byFormula, byProduct))
