-- Constraint solving: N times, build a chain and a fan of one-way constraints, and edit their ends.

local REQUIRED, PREFERRED, DEFAULT, WEAKEST = 0, 1, 2, 3
local Planner = { mark = 0 }

---@param parent table?
---@return table
local function class(parent)
  local methods = setmetatable({}, parent)
  methods.__index = methods
  return methods
end

local Vector = class()
function Vector.new() return setmetatable({ storage = { false, false }, capacity = 2, first = 1, last = 0 }, Vector) end
function Vector:append(item)
  if self.last == self.capacity then
    local larger = {}
    self.capacity = 2 * self.last
    for i = 1, self.capacity do larger[i] = self.storage[i] or false end
    self.storage = larger
  end
  self.last = self.last + 1
  self.storage[self.last] = item
  return self
end
function Vector:isEmpty() return self.first > self.last end
function Vector:removeFirst()
  self.first = self.first + 1
  return self.storage[self.first - 1]
end
function Vector:remove(item)
  local kept = self.first - 1
  self:forEach(function(each)
    if each ~= item then
      kept = kept + 1
      self.storage[kept] = each
    end
  end)
  self.last = kept
end
---@param action fun(item: any)
function Vector:forEach(action)
  for i = self.first, self.last do action(self.storage[i]) end
end
---@param test fun(item: any): boolean
function Vector:hasSome(test)
  for i = self.first, self.last do
    if test(self.storage[i]) then return true end
  end
  return false
end

local Variable = class()
---@param value integer
function Variable.new(value)
  return setmetatable({ value = value, constraints = Vector.new(), source = false, mark = 0, stay = true, walk = WEAKEST }, Variable)
end
function Variable:consumersDo(action)
  self.constraints:forEach(function(c) if c.output and c ~= self.source then action(c) end end)
end

local Constraint = class()
function Constraint:install(strength, variables)
  self.strength, self.variables, self.output = strength, variables, false
  variables:forEach(function(v) v.constraints:append(self) end)
  Planner:add(self)
  return self
end
function Constraint.isEdit(_) return false end
function Constraint.execute(_) end
function Constraint:walkStrength() return self.strength end
function Constraint:inputsKnown(mark)
  return not self.variables:hasSome(function(v) return v ~= self.output and v.mark ~= mark and not v.stay end)
end
function Constraint:recalculate()
  local stay = not self:isEdit()
  self.variables:forEach(function(v) if v ~= self.output and not v.stay then stay = false end end)
  self.output.walk = self:walkStrength()
  self.output.stay = stay
  if stay then self:execute() end
end
--- Takes over a variable if it can, and gives the constraint that loses it.
function Constraint:satisfy(mark)
  local target = self:candidate(mark)
  if target.mark == mark or self.strength >= target.walk then return false end
  local loser = target.source
  if loser then loser.output = false end
  self.output = target
  target.source = self
  self.variables:forEach(function(v) v.mark = mark end)
  self:recalculate()
  Planner.downstream(target, function(c) c:recalculate() end)
  return loser
end

local Stay = class(Constraint)
function Stay:new(variable, strength)
  return setmetatable({ variable = variable }, self):install(strength, Vector.new():append(variable))
end
function Stay:candidate() return self.variable end

local Edit = class(Stay)
function Edit.isEdit(_) return true end

local Equal = class(Constraint)
function Equal:new(a, b) return setmetatable({ a = a, b = b }, self):install(REQUIRED, Vector.new():append(a):append(b)) end
function Equal:candidate(mark)
  return (self.b.mark == mark or (self.a.mark ~= mark and self.a.walk > self.b.walk)) and self.a or self.b
end
function Equal:input() return self.output == self.b and self.a or self.b end
function Equal:walkStrength() return math.max(self.strength, self:input().walk) end
function Equal:execute() self.output.value = self:input().value end

local Scale = class(Equal)
function Scale:new(a, factor, b)
  return setmetatable({ a = a, b = b, factor = factor }, self):install(REQUIRED, Vector.new():append(a):append(b):append(factor))
end
function Scale:execute()
  self.output.value = self.output == self.b and self.a.value * self.factor.value or math.floor(self.b.value / self.factor.value)
end

function Planner:add(constraint)
  self.mark = self.mark + 1
  while constraint do constraint = constraint:satisfy(self.mark) end
end

function Planner.downstream(start, action)
  local todo = Vector.new():append(start)
  while not todo:isEmpty() do
    todo:removeFirst():consumersDo(function(c)
      action(c)
      todo:append(c.output)
    end)
  end
end

function Planner:retract(edit)
  local freed, idle = edit.variable, Vector.new()
  local function collect(v) v.constraints:forEach(function(c) if not c.output then idle:append(c) end end) end
  freed.constraints:remove(edit)
  freed.source, freed.walk, freed.stay = false, WEAKEST, true
  collect(freed)
  Planner.downstream(freed, function(c)
    c:recalculate()
    collect(c.output)
  end)
  idle:forEach(function(c) if not c.output then self:add(c) end end)
end

function Planner:change(variable, value, steps)
  local edit, plan = Edit:new(variable, PREFERRED), Vector.new()
  self.mark = self.mark + 1
  variable.mark = self.mark
  Planner.downstream(variable, function(c)
    if c:inputsKnown(self.mark) then plan:append(c) end
    c.output.mark = self.mark
  end)
  for step = 0, steps - 1 do
    variable.value = value + step
    plan:forEach(function(c) c:execute() end)
  end
  self:retract(edit)
end

local total = 0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  local head, factor, results = Variable.new(0), Variable.new(10), Vector.new()
  local tail = head
  for i = 0, 49 do
    local link, source, result = Variable.new(0), Variable.new(i), Variable.new(0)
    Equal:new(tail, link)
    tail = link
    Stay:new(source, DEFAULT)
    Scale:new(source, factor, result)
    results:append(result)
  end
  Stay:new(tail, DEFAULT)
  Planner:change(head, round, 50)
  results:forEach(function(result) Planner:change(result, 10 * round + result.value, 1) end)
  Planner:change(factor, round % 7 + 1, 10)
  total = total + tail.value
  results:forEach(function(result) total = (total * 3 + result.value) % 1000003 end)
end
print(string.format("total %d marks %d", total, Planner.mark))
