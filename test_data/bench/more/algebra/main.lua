-- Enums and match: N times, differentiate a random formula twice and evaluate it.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Formula { kind: string, n: integer?, a: Formula?, b: Formula? }

local X = { kind = "x" }
---@type fun(n: integer): Formula
local function number(n) return { kind = "number", n = n } end
---@type fun(a: Formula, b: Formula): Formula
local function sum(a, b) return { kind = "sum", a = a, b = b } end
---@type fun(a: Formula, b: Formula): Formula
local function product(a, b) return { kind = "product", a = a, b = b } end

---@type fun(depth: integer): Formula
local function formula(depth)
  if depth == 0 then return below(2) == 0 and X or number(below(9)) end
  local left = formula(depth - 1)
  local right = formula(depth - 1)
  return below(2) == 0 and sum(left, right) or product(left, right)
end

---@type fun(f: Formula): Formula
local function slope(f)
  if f.kind == "number" then return number(0) end
  if f.kind == "x" then return number(1) end
  if f.kind == "sum" then return sum(slope(f.a), slope(f.b)) end
  return sum(product(slope(f.a), f.b), product(f.a, slope(f.b)))
end

---@type fun(f: Formula, x: integer): integer
local function value(f, x)
  if f.kind == "number" then return f.n end
  if f.kind == "x" then return x end
  if f.kind == "sum" then return (value(f.a, x) + value(f.b, x)) % 10007 end
  return value(f.a, x) * value(f.b, x) % 10007
end

local hash = 0
for _ = 1, tonumber(arg[1]) do
  local curvature = slope(slope(formula(7)))
  hash = (hash * 31 + value(curvature, below(100))) % 1000003
end
print(string.format("hash %d", hash))
