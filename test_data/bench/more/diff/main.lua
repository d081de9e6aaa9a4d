-- Text tools: N times, edit a file of 600 lines, and list the changes by Myers's method.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

---@param lines string[]
local function edited(lines)
  local result = {}
  for _, line in ipairs(lines) do
    local chance = below(100)
    if chance < 6 then result[#result + 1] = "  added_call(" .. below(40) .. ")" end
    if chance < 94 then result[#result + 1] = line end
  end
  return result
end

---@param row integer[]
---@param i integer
local function comes_from_above(row, i) return i == 1 or (i <= #row and row[i - 1] < row[i]) end

---@param old string[]
---@param current string[]
local function search(old, current)
  local rows, old_count, current_count = {}, #old, #current
  while true do
    local edits, row = #rows, {}
    for i = 1, edits + 1 do
      local x = 0
      if edits > 0 then x = comes_from_above(rows[edits], i) and rows[edits][i] or rows[edits][i - 1] + 1 end
      local y = x - (2 * (i - 1) - edits)
      while x < old_count and y < current_count and old[x + 1] == current[y + 1] do x, y = x + 1, y + 1 end
      row[i] = x
      if x >= old_count and y >= current_count then return rows, i end
    end
    rows[edits + 1] = row
  end
end

---@param old string[]
---@param current string[]
local function changes(old, current)
  local listed = {}
  local rows, i = search(old, current)
  for edits = #rows - 1, 0, -1 do
    local row = rows[edits + 1]
    if comes_from_above(row, i) then
      listed[#listed + 1] = "+" .. current[row[i] - (2 * (i - 1) - edits) + 1]
    else
      i = i - 1
      listed[#listed + 1] = "-" .. old[row[i] + 1]
    end
  end
  return listed
end

local count, size = 0, 0
for _ = 1, rounds do
  local lines = {}
  for i = 1, 600 do lines[i] = "  value_" .. below(30) .. " = step(" .. below(4) .. ")" end
  local listed = changes(lines, edited(lines))
  count = count + #listed
  size = size + #table.concat(listed, "\n")
end
print("changes " .. count .. " size " .. size)
