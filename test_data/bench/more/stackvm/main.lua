-- Bytecode interpreter: a stack machine counts the Collatz steps of N random numbers.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local PUSH, LOAD, STORE, ADD, MUL, DIV, MOD = 0, 1, 2, 3, 4, 5, 6
local GREATER, JUMP, JUMP_UNLESS, HALT = 7, 8, 9, 10

-- Addresses and slot numbers in the bytecode count from 0.
local COLLATZ = {
  LOAD, 0, PUSH, 1, GREATER, JUMP_UNLESS, 42, -- 0: while n > 1
  LOAD, 0, PUSH, 2, MOD, JUMP_UNLESS, 26, -- 7: if n is odd
  LOAD, 0, PUSH, 3, MUL, PUSH, 1, ADD, STORE, 0, JUMP, 33, -- 14: n = n * 3 + 1
  LOAD, 0, PUSH, 2, DIV, STORE, 0, -- 26: else n = n / 2
  LOAD, 1, PUSH, 1, ADD, STORE, 1, JUMP, 0, -- 33: steps = steps + 1
  LOAD, 1, HALT, -- 42: return steps
}

---@type fun(code: integer[], slots: integer[]): integer
local function run(code, slots)
  local stack = { 0, 0, 0, 0, 0, 0, 0, 0 }
  local top = 0
  local pc = 1
  while true do
    local op = code[pc]
    pc = pc + 1
    if op == PUSH then
      top = top + 1
      stack[top] = code[pc]
      pc = pc + 1
    elseif op == LOAD then
      top = top + 1
      stack[top] = slots[code[pc] + 1]
      pc = pc + 1
    elseif op == STORE then
      slots[code[pc] + 1] = stack[top]
      top = top - 1
      pc = pc + 1
    elseif op == ADD then
      top = top - 1
      stack[top] = stack[top] + stack[top + 1]
    elseif op == MUL then
      top = top - 1
      stack[top] = stack[top] * stack[top + 1]
    elseif op == DIV then
      top = top - 1
      stack[top] = floor(stack[top] / stack[top + 1])
    elseif op == MOD then
      top = top - 1
      stack[top] = stack[top] % stack[top + 1]
    elseif op == GREATER then
      top = top - 1
      stack[top] = stack[top] > stack[top + 1] and 1 or 0
    elseif op == JUMP then
      pc = code[pc] + 1
    elseif op == JUMP_UNLESS then
      pc = stack[top] == 0 and code[pc] + 1 or pc + 1
      top = top - 1
    elseif op == HALT then
      return stack[top]
    else
      error("bad opcode " .. op)
    end
  end
end

local total, longest = 0, 0
for _ = 1, tonumber(arg[1]) do
  local steps = run(COLLATZ, { 1 + below(50000), 0 })
  total = total + steps
  longest = math.max(longest, steps)
end
print(string.format("total %d", total))
print(string.format("longest %d", longest))
