-- Logic: decide N random formulas of 40 variables, by unit propagation and backtracking.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local VARIABLES = 40

local Solver = {}
Solver.__index = Solver

---@param clauses integer[][]
function Solver.new(clauses)
  local values = {}
  for i = 1, VARIABLES do values[i] = 0 end
  return setmetatable({ clauses = clauses, values = values, trail = {}, decisions = 0 }, Solver)
end

---@param literal integer
function Solver:value_of(literal) return literal > 0 and self.values[literal] or -self.values[-literal] end

---@param literal integer
function Solver:assign(literal)
  self.values[math.abs(literal)] = literal > 0 and 1 or -1
  self.trail[#self.trail + 1] = math.abs(literal)
end

function Solver:propagate()
  while true do
    local changed, choice = false, 0
    for _, clause in ipairs(self.clauses) do
      local open, last, holds = 0, 0, false
      for _, literal in ipairs(clause) do
        local value = self:value_of(literal)
        if value > 0 then
          holds = true
          break
        end
        if value == 0 then open, last = open + 1, literal end
      end
      if not holds then
        if open == 0 then return nil end
        if open == 1 then
          self:assign(last)
          changed = true
        elseif open == 2 or choice == 0 then
          choice = last
        end
      end
    end
    if not changed then return choice end
  end
end

function Solver:solve()
  local choice = self:propagate()
  if not choice then return false end
  if choice == 0 then return true end
  local mark = #self.trail
  for _, literal in ipairs({ choice, -choice }) do
    self.decisions = self.decisions + 1
    self:assign(literal)
    if self:solve() then return true end
    while #self.trail > mark do self.values[table.remove(self.trail)] = 0 end
  end
  return false
end

local function random_literal() return (below(VARIABLES) + 1) * (below(2) * 2 - 1) end

local satisfiable, decisions = 0, 0
for _ = 1, rounds do
  local clauses = {}
  for i = 1, 170 do clauses[i] = { random_literal(), random_literal(), random_literal() } end
  local solver = Solver.new(clauses)
  if solver:solve() then satisfiable = satisfiable + 1 end
  decisions = decisions + solver.decisions
end
print("satisfiable " .. satisfiable .. " decisions " .. decisions)
