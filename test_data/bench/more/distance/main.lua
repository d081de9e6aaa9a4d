-- Spelling: for N words, the nearest of 500 others by edit distance.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local min, byte = math.min, string.byte

local function word()
  local text = ""
  for _ = 1, 4 + below(12) do
    local at = 1 + below(12)
    text = text .. ("etaoinshrdlu"):sub(at, at)
  end
  return text
end

---@param a string
---@param b string
local function edit_distance(a, b)
  local above = {}
  for j = 0, #b do above[j + 1] = j end
  for i = 1, #a do
    local row = { i }
    for j = 1, #b do
      local cost = byte(a, i) == byte(b, j) and 0 or 1
      row[j + 1] = min(above[j] + cost, min(above[j + 1], row[j]) + 1)
    end
    above = row
  end
  return above[#b + 1]
end

local words = {}
for i = 1, 500 do words[i] = word() end
local hash = 0
for _ = 1, tonumber(arg[1]) do
  local typed, nearest, least = word(), 0, 1000
  for i = 1, #words do
    local distance = edit_distance(typed, words[i])
    if distance < least then least, nearest = distance, i - 1 end
  end
  hash = (hash * 31 + nearest + least) % 1000003
end
print(string.format("hash %d", hash))
