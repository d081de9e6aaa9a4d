-- A compiler and its machine: N times, compile six regular expressions and run them over 40 random lines.

local EMPTY = { kind = "empty" }

local Parser = {}
Parser.__index = Parser

---@param pattern string
function Parser.new(pattern) return setmetatable({ pattern = pattern, at = 1 }, Parser) end

---@param symbol string
function Parser:eat(symbol)
  if self.pattern:sub(self.at, self.at) ~= symbol then return false end
  self.at = self.at + 1
  return true
end

function Parser:code()
  self.at = self.at + 1
  return self.pattern:byte(self.at - 1)
end

function Parser:alternatives()
  local node = EMPTY
  while self.at <= #self.pattern and not ("|)"):find(self.pattern:sub(self.at, self.at), 1, true) do
    node = { kind = "then", a = node, b = self:repeated() }
  end
  return self:eat("|") and { kind = "either", a = node, b = self:alternatives() } or node
end

function Parser:repeated()
  local node = self:atom()
  if self:eat("*") then return { kind = "star", body = node } end
  if self:eat("+") then return { kind = "plus", body = node } end
  if self:eat("?") then return { kind = "either", a = node, b = EMPTY } end
  return node
end

function Parser:atom()
  if self:eat(".") then return { kind = "range", low = 0, high = 127 } end
  if self:eat("(") then
    local inner = self:alternatives()
    self:eat(")")
    return inner
  end
  local bracket = self:eat("[")
  local low = self:code()
  local high = bracket and self:eat("-") and self:code() or low
  if bracket then self:eat("]") end
  return { kind = "range", low = low, high = high }
end

local TEST, FORK, ACCEPT = 0, 1, 2

local Machine = {}
Machine.__index = Machine

---@param pattern string
function Machine.new(pattern)
  local machine = setmetatable({ program = {}, visited = {}, clock = 0 }, Machine)
  machine.start = machine:compile(Parser.new(pattern):alternatives(), machine:emit(ACCEPT, 0, 0, 0, 0))
  for i = 1, #machine.program do machine.visited[i] = 0 end
  return machine
end

function Machine:emit(op, after, other, low, high)
  self.program[#self.program + 1] = { op = op, next = after, other = other, low = low, high = high }
  return #self.program
end

--- Gives the address of code that matches the node and then goes on at `after`.
---@param after integer
---@return integer
function Machine:compile(node, after)
  local kind = node.kind
  if kind == "empty" then return after end
  if kind == "range" then return self:emit(TEST, after, 0, node.low, node.high) end
  if kind == "then" then return self:compile(node.a, self:compile(node.b, after)) end
  if kind == "either" then return self:emit(FORK, self:compile(node.a, after), self:compile(node.b, after), 0, 0) end
  if kind == "star" then return self:cycle(node.body, after) end
  return self.program[self:cycle(node.body, after)].next
end

function Machine:cycle(body, after)
  local fork = self:emit(FORK, 0, after, 0, 0)
  self.program[fork].next = self:compile(body, fork)
  return fork
end

---@param address integer
function Machine:follow(threads, address)
  if self.visited[address] == self.clock then return end
  self.visited[address] = self.clock
  local instruction = self.program[address]
  if instruction.op == FORK then
    self:follow(threads, instruction.next)
    self:follow(threads, instruction.other)
  else
    threads[#threads + 1] = instruction
  end
end

--- The number of places in the line at which a match ends.
---@param line string
function Machine:count(line)
  local threads, ends = {}, 0
  self.clock = self.clock + 1
  for i = 1, #line + 1 do
    self:follow(threads, self.start)
    local code, survivors = line:byte(i) or -1, {}
    self.clock = self.clock + 1
    for _, thread in ipairs(threads) do
      if thread.op == ACCEPT then
        ends = ends + 1
      elseif code >= thread.low and code <= thread.high then
        self:follow(survivors, thread.next)
      end
    end
    threads = survivors
  end
  return ends
end

local patterns = { "(a|b)*abb", "[a-d]+@[a-d]+", "[0-9]+(-[0-9]+)?", "a.*b.*c.*d", "(ab|ba|cd)+ ", "c?d?[0-2][0-9]*a" }
local alphabet = "aaabbbccd0127@- "
local seed, lines = 5, {}
for i = 1, 40 do
  local line = ""
  for _ = 1, 29 + i do
    seed = seed * 16807 % 2147483647
    line = line .. alphabet:sub(seed % 16 + 1, seed % 16 + 1)
  end
  lines[i] = line
end
local totals = {}
for p = 1, #patterns do totals[p] = 0 end
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  for p, pattern in ipairs(patterns) do
    local machine = Machine.new(pattern)
    for _, line in ipairs(lines) do totals[p] = totals[p] + machine:count(line:sub(round % 7 + 1)) end
  end
end
print("matches " .. table.concat(totals, " "))
