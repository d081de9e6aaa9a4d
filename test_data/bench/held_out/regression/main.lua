-- Numbers: N least-squares fits, by the normal equations and Cholesky's method.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local SAMPLES, FEATURES = 200, 24

---@param length integer
local function zeroRow(length)
  local row = {}
  for i = 1, length do row[i] = 0 end
  return row
end

---@param rows integer
---@param columns integer
local function zeros(rows, columns)
  local matrix = {}
  for i = 1, rows do matrix[i] = zeroRow(columns) end
  return matrix
end

---@param matrix number[][]
local function cholesky(matrix)
  local lower = zeros(FEATURES, FEATURES)
  for i = 1, FEATURES do
    for j = 1, i do
      local rest = matrix[i][j]
      for k = 1, j - 1 do rest = rest - lower[i][k] * lower[j][k] end
      lower[i][j] = i == j and math.sqrt(rest) or rest / lower[j][j]
    end
  end
  return lower
end

---@param lower number[][]
---@param right number[]
local function solve(lower, right)
  local x = {}
  for i = 1, FEATURES do
    x[i] = right[i]
    for k = 1, i - 1 do x[i] = x[i] - lower[i][k] * x[k] end
    x[i] = x[i] / lower[i][i]
  end
  for i = FEATURES, 1, -1 do
    for k = i + 1, FEATURES do x[i] = x[i] - lower[k][i] * x[k] end
    x[i] = x[i] / lower[i][i]
  end
  return x
end

local total = 0
for _ = 1, rounds do
  local normal, right = zeros(FEATURES, FEATURES), zeroRow(FEATURES)
  for _ = 1, SAMPLES do
    local row, target = {}, below(100) / 100
    for i = 1, FEATURES do
      row[i] = below(2000) / 1000 - 1
      target = target + row[i] * (i - 1)
    end
    for i = 1, FEATURES do
      right[i] = right[i] + row[i] * target
      for j = 1, i do normal[i][j] = normal[i][j] + row[i] * row[j] end
    end
  end
  total = total + solve(cholesky(normal), right)[FEATURES]
end
print("weights " .. math.floor(total * 100))
