-- A small Lisp: read a program of list functions, and evaluate its last form N times.

local SOURCE = [[(begin
  (define range (lambda (a b) (if (< a b) (cons a (range (+ a 1) b)) nil)))
  (define fold (lambda (f acc xs) (if (empty xs) acc (fold f (f acc (car xs)) (cdr xs)))))
  (define map (lambda (f xs) (if (empty xs) nil (cons (f (car xs)) (map f (cdr xs))))))
  (define gcd (lambda (a b) (if (= b 0) a (gcd b (mod a b)))))
  (define scale (lambda (k) (lambda (x) (* k x))))
  (lambda (n) (fold + 0 (map (lambda (x) (gcd x 360)) (map (scale (+ 1 (mod n 97))) (range 1 60))))))]]

---@alias Env { vars: table<string, any>, outer: Env? }

---@param env Env?
---@param name string
local function lookup(env, name)
  while env do
    local value = env.vars[name]
    if value ~= nil then return value end
    env = env.outer
  end
  error("unbound: " .. name)
end

---@param tokens string[]
local function read(tokens)
  local token = table.remove(tokens)
  if token ~= "(" then return tonumber(token) or token end
  local list = {}
  while tokens[#tokens] ~= ")" do list[#list + 1] = read(tokens) end
  table.remove(tokens)
  return list
end

---@param text string
local function parse(text)
  local tokens = {}
  for token in text:gsub("[()]", " %0 "):gmatch("%S+") do table.insert(tokens, 1, token) end
  return read(tokens)
end

local eval

---@param args any[]
local function apply(f, args)
  if type(f) == "function" then return f(args) end
  local vars = {}
  for i = 1, #args do vars[f.params[i]] = args[i] end
  return eval(f.body, { vars = vars, outer = f.env })
end

---@param env Env
function eval(x, env)
  if type(x) == "string" then return lookup(env, x) end
  if type(x) == "number" then return x end
  local head = x[1]
  if head == "if" then
    return eval(eval(x[2], env) and x[3] or x[4], env)
  elseif head == "lambda" then
    return { params = x[2], body = x[3], env = env }
  elseif head == "define" then
    env.vars[x[2]] = eval(x[3], env)
    return nil
  elseif head == "begin" then
    local last
    for i = 2, #x do last = eval(x[i], env) end
    return last
  end
  local f = eval(head, env)
  local args = {}
  for i = 2, #x do args[i - 1] = eval(x[i], env) end
  return apply(f, args)
end

local top = {
  vars = {
    ["+"] = function(a) return a[1] + a[2] end,
    ["*"] = function(a) return a[1] * a[2] end,
    ["<"] = function(a) return a[1] < a[2] end,
    ["="] = function(a) return a[1] == a[2] end,
    mod = function(a) return a[1] % a[2] end,
    cons = function(a) return { car = a[1], cdr = a[2] } end,
    car = function(a) return a[1].car end,
    cdr = function(a) return a[1].cdr end,
    empty = function(a) return a[1] == false end,
    ["nil"] = false,
  },
}
local program = eval(parse(SOURCE), top)
local total = 0
for n = 0, (tonumber(arg[1]) or 0) - 1 do total = total + apply(program, { n }) end
print(string.format("total %d", total))
