-- Interpreter: a Forth whose words are closures counts the steps of N Collatz sequences.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local forth = { stack = {}, depth = 0, words = {} }

---@param value number
function forth:push(value)
  self.depth = self.depth + 1
  self.stack[self.depth] = value
end

function forth:pop()
  self.depth = self.depth - 1
  return self.stack[self.depth + 1]
end

---@param name string
---@param operation fun(a: number, b: number): number
function forth:binary(name, operation)
  self.words[name] = function()
    local right = self:pop()
    self:push(operation(self:pop(), right))
  end
end

---@param tokens fun(): string?
function forth:block(tokens)
  local steps = {}
  for token in tokens do
    if token == "else" or token == "then" or token == "until" then break end
    steps[#steps + 1] = self:step(token, tokens)
  end
  return function()
    for i = 1, #steps do steps[i]() end
  end
end

---@param token string
---@param tokens fun(): string?
function forth:step(token, tokens)
  if token == "if" then
    local yes = self:block(tokens)
    local no = self:block(tokens)
    return function()
      if self:pop() ~= 0 then yes() else no() end
    end
  end
  if token == "begin" then
    local body = self:block(tokens)
    return function()
      repeat body() until self:pop() ~= 0
    end
  end
  local number = tonumber(token) or 0
  return self.words[token] or function() self:push(number) end
end

---@param name string
---@param source string
function forth:define(name, source) self.words[name] = self:block(source:gmatch("%S+")) end

local total = 0
forth:binary("add", function(a, b) return a + b end)
forth:binary("mul", function(a, b) return a * b end)
forth:binary("div", function(a, b) return math.floor(a / b) end)
forth:binary("mod", function(a, b) return a % b end)
forth:binary("eq", function(a, b) return a == b and 1 or 0 end)
forth.words.dup = function() forth:push(forth.stack[forth.depth]) end
forth.words.drop = function() forth:pop() end
forth.words.swap = function()
  local top = forth:pop()
  local under = forth:pop()
  forth:push(top)
  forth:push(under)
end
forth:define("next", "dup 2 mod if 3 mul 1 add else 2 div then")
forth:define("steps", "0 swap begin next swap 1 add swap dup 1 eq until drop")
for _ = 1, rounds do
  forth:push(2 + below(5000))
  forth.words.steps()
  total = total + forth:pop()
end
print("steps " .. total)
