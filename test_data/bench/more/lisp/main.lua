-- Tree-walking interpreter: N calls of a small Lisp program, with lists as arrays and scopes as maps.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@param scope table
---@param name string
local function find(scope, name)
  local value = scope.names[name]
  if value ~= nil then return value end
  return find(scope.outer, name)
end

---@param tokens string[]
local function read(tokens)
  local token = table.remove(tokens, 1)
  if token ~= "(" then return tonumber(token) or token end
  local list = {}
  while tokens[1] ~= ")" do list[#list + 1] = read(tokens) end
  table.remove(tokens, 1)
  return list
end

---@param form any
---@param scope table
---@return any
local function evaluate(form, scope)
  if type(form) == "number" then return form end
  if type(form) == "string" then return find(scope, form) end
  local head = form[1]
  if head == "if" then return evaluate(evaluate(form[2], scope) and form[3] or form[4], scope) end
  if head == "define" then
    scope.names[form[2]] = evaluate(form[3], scope)
    return 0
  end
  if head == "lambda" then
    return function(values)
      local inner = { names = {}, outer = scope }
      for i = 1, #values do inner.names[form[2][i]] = values[i] end
      return evaluate(form[3], inner)
    end
  end
  local callee = evaluate(head, scope)
  local values = {}
  for i = 2, #form do values[i - 1] = evaluate(form[i], scope) end
  return callee(values)
end

---@param text string
---@param scope table
local function run(text, scope)
  local tokens = {}
  for token in text:gsub("[()]", " %0 "):gmatch("%S+") do tokens[#tokens + 1] = token end
  return evaluate(read(tokens), scope)
end

local top = { names = {} }
top.names["+"] = function(v) return v[1] + v[2] end
top.names["-"] = function(v) return v[1] - v[2] end
top.names["<"] = function(v) return v[1] < v[2] end
run("(define fibonacci (lambda (n) (if (< n 2) n (+ (fibonacci (- n 1)) (fibonacci (- n 2))))))", top)
local total = 0
for _ = 1, tonumber(arg[1]) do total = total + run("(fibonacci " .. (10 + below(5)) .. ")", top) end
print(string.format("total %d", total))
