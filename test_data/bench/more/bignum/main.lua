-- Long arithmetic: N times, compute a large factorial, Fibonacci number and binomial coefficient in base 10,000.

local BASE = 10000
local floor = math.floor

---@param count integer
local function zeros(count)
  local limbs = {}
  for i = 1, count do limbs[i] = 0 end
  return limbs
end

---@param limbs integer[]
local function trimmed(limbs)
  while #limbs > 1 and limbs[#limbs] == 0 do limbs[#limbs] = nil end
  return limbs
end

---@param a integer[]
---@param b integer[]
local function add(a, b)
  local sum, carry = {}, 0
  for i = 1, math.max(#a, #b) do
    carry = carry + (a[i] or 0) + (b[i] or 0)
    sum[i] = carry % BASE
    carry = floor(carry / BASE)
  end
  if carry > 0 then sum[#sum + 1] = carry end
  return sum
end

---@param a integer[]
---@param b integer[]
local function multiply(a, b)
  local product = zeros(#a + #b)
  for i = 1, #a do
    local carry = 0
    for j = 1, #b do
      local cell = product[i + j - 1] + a[i] * b[j] + carry
      product[i + j - 1] = cell % BASE
      carry = floor(cell / BASE)
    end
    product[i + #b] = carry
  end
  return trimmed(product)
end

---@param a integer[]
---@param divisor integer
local function divide(a, divisor)
  local quotient, rest = zeros(#a), 0
  for i = #a, 1, -1 do
    rest = rest * BASE + a[i]
    quotient[i] = floor(rest / divisor)
    rest = rest % divisor
  end
  return trimmed(quotient)
end

local function rangeProduct(low, high)
  if low == high then return { low } end
  local middle = floor((low + high) / 2)
  return multiply(rangeProduct(low, middle), rangeProduct(middle + 1, high))
end

--- Gives the Fibonacci numbers n - 1 and n.
local function fibonacci(n)
  if n == 1 then return { 0 }, { 1 } end
  local a, b = fibonacci(floor(n / 2))
  local odd = add(multiply(a, a), multiply(b, b))
  local even = multiply(b, add(add(a, a), b))
  if n % 2 == 0 then return odd, even end
  return even, add(odd, even)
end

local function binomial(n, k)
  local result = { 1 }
  for i = 1, k do result = divide(multiply({ n - k + i }, result), i) end
  return result
end

local limbs, digest = 0, 0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  local n = 800 + round % 50
  local _, fib = fibonacci(10 * n)
  for _, number in ipairs({ rangeProduct(1, n), fib, binomial(n, 300) }) do
    limbs = limbs + #number
    for _, limb in ipairs(number) do digest = (digest * 7 + limb) % 1000003 end
  end
end
print(string.format("limbs %d digest %d", limbs, digest))
