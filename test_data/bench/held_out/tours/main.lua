-- Search: N round trips through random towns are shortened by reversing their parts.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local TOWNS = 120

local Town = {}
Town.__index = Town

---@param other table
function Town:distanceTo(other)
  local dx, dy = self.x - other.x, self.y - other.y
  return math.sqrt(dx * dx + dy * dy)
end

---@param tour table[]
---@param first integer
---@param last integer
local function reverse(tour, first, last)
  while first < last do
    tour[first], tour[last] = tour[last], tour[first]
    first, last = first + 1, last - 1
  end
end

---@param tour table[]
local function improve(tour)
  local isShorter = false
  for i = 2, TOWNS - 1 do
    for j = i + 1, TOWNS do
      local before, after = tour[i - 1], tour[j % TOWNS + 1]
      local now = before:distanceTo(tour[i]) + tour[j]:distanceTo(after)
      if before:distanceTo(tour[j]) + tour[i]:distanceTo(after) < now - 0.000001 then
        reverse(tour, i, j)
        isShorter = true
      end
    end
  end
  return isShorter
end

local length, passes = 0, 0
for _ = 1, rounds do
  local tour = {}
  for i = 1, TOWNS do tour[i] = setmetatable({ x = below(10000) / 10, y = below(10000) / 10 }, Town) end
  while improve(tour) do passes = passes + 1 end
  for i = 1, TOWNS do length = length + tour[i]:distanceTo(tour[i % TOWNS + 1]) end
end
print("length " .. math.floor(length) .. " passes " .. passes)
