-- Closures: N times, filter 3,000 people and merge-sort them with two comparison functions.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Person { age: integer, score: integer }

local abs = math.abs

---@type fun(items: Person[], before: fun(a: Person, b: Person): boolean): Person[]
local function sorted(items, before)
  local count = #items
  if count < 2 then return items end
  local half = floor(count / 2)
  local left = sorted(table.move(items, 1, half, 1, {}), before)
  local right = sorted(table.move(items, half + 1, count, 1, {}), before)
  local merged, i, j = {}, 1, 1
  for at = 1, count do
    if i > half or (j <= count - half and before(right[j], left[i])) then
      merged[at], j = right[j], j + 1
    else
      merged[at], i = left[i], i + 1
    end
  end
  return merged
end

local hash = 0
for _ = 1, tonumber(arg[1]) do
  local everyone, people = {}, {}
  for i = 1, 3000 do everyone[i] = { age = below(90), score = below(1000) } end
  local youngest, ideal = below(20), below(1000)
  for _, person in ipairs(everyone) do
    if person.age >= youngest then people[#people + 1] = person end
  end
  people = sorted(people, function(a, b) return abs(a.score - ideal) < abs(b.score - ideal) end)
  people = sorted(people, function(a, b) return a.age < b.age end)
  for _, person in ipairs(people) do hash = (hash * 31 + person.score) % 1000003 end
end
print(string.format("hash %d", hash))
