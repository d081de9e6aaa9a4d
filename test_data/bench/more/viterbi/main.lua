-- Speech tagging: find the likeliest path through a model of 24 hidden states, for N sequences of 300 symbols.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local STATES, SYMBOLS = 24, 50

---@param rows integer
---@param columns integer
local function costs(rows, columns)
  local all = {}
  for i = 1, rows do
    all[i] = {}
    for j = 1, columns do all[i][j] = below(1000) / 128 end
  end
  return all
end

---@param moves number[][]
---@param emissions number[][]
---@param observed integer[]
local function decode(moves, emissions, observed)
  local cost, trail = {}, {}
  for i = 1, STATES do cost[i] = 0.0 end
  for step, symbol in ipairs(observed) do
    local following, origins = {}, {}
    for target = 1, STATES do
      local best, least = 1, cost[1] + moves[1][target]
      for source = 2, STATES do
        local candidate = cost[source] + moves[source][target]
        if candidate < least then best, least = source, candidate end
      end
      following[target] = least + emissions[target][symbol]
      origins[target] = best
    end
    cost = following
    trail[step] = origins
  end
  local last, path = 1, {}
  for i = 2, STATES do
    if cost[i] < cost[last] then last = i end
  end
  for step = #trail, 1, -1 do
    path[#path + 1] = last - 1
    last = trail[step][last]
  end
  return path
end

local moves = costs(STATES, STATES)
local emissions, check = costs(STATES, SYMBOLS), 0
for _ = 1, rounds do
  local observed = {}
  for i = 1, 300 do observed[i] = below(SYMBOLS) + 1 end
  for _, visited in ipairs(decode(moves, emissions, observed)) do check = (check * 31 + visited) % 1000003 end
end
print("check " .. check)
