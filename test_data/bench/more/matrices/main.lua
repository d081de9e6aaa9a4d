-- Numeric kernels: N times, multiply two matrices of rows, and solve a system by elimination.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@class Matrix
---@field size integer
---@field rows number[][]
local Matrix = {}
Matrix.__index = Matrix

---@param size integer
---@return Matrix
function Matrix.new(size)
  local rows = {}
  for i = 1, size do
    local row = {}
    for j = 1, size do row[j] = 0 end
    rows[i] = row
  end
  return setmetatable({ size = size, rows = rows }, Matrix)
end

function Matrix:at(i, j) return self.rows[i][j] end
function Matrix:put(i, j, value) self.rows[i][j] = value end

---@param other Matrix
function Matrix:times(other)
  local product = Matrix.new(self.size)
  for i = 1, self.size do
    for j = 1, self.size do
      local sum = 0
      for k = 1, self.size do sum = sum + self:at(i, k) * other:at(k, j) end
      product:put(i, j, sum)
    end
  end
  return product
end

function Matrix:eliminate()
  local rows = self.rows
  for column = 1, self.size do
    for i = column + 1, self.size do
      local factor = rows[i][column] / rows[column][column]
      for j = column, self.size do rows[i][j] = rows[i][j] - factor * rows[column][j] end
    end
  end
  return rows[self.size][self.size]
end

local function filled()
  local matrix = Matrix.new(60)
  for i = 1, 60 do
    for j = 1, 60 do matrix:put(i, j, below(100) / 100 + (i == j and 60 or 0)) end
  end
  return matrix
end

local total = 0
for _ = 1, tonumber(arg[1]) do total = total + filled():times(filled()):eliminate() end
print(string.format("total %d", floor(total)))
