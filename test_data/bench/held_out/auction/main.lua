-- Simulation: N days on which traders with different strategies bid for lots.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local Trader = {}
Trader.__index = Trader

---@param lot table
function Trader:bid(lot) return math.min(self.cash, self.strategy(lot, self.won)) end

---@param style integer
local function strategy(style)
  local margin = 5 + below(20)
  if style == 0 then return function(lot) return lot.worth - margin end end
  if style == 1 then return function(lot) return math.floor(lot.worth / 2) + lot.rarity * margin end end
  return function(lot, won) return lot.worth + margin - won % 40 end
end

local traders, turnover = {}, 0
for i = 0, 39 do traders[i + 1] = setmetatable({ cash = 10000, won = 0, strategy = strategy(i % 3) }, Trader) end
for _ = 1, rounds do
  local lots = {}
  for i = 1, 25 do lots[i] = { worth = 100 + below(400), rarity = below(10) } end
  for _, lot in ipairs(lots) do
    local winner, best, second = nil, 0, 0
    for _, trader in ipairs(traders) do
      local bid = trader:bid(lot)
      if bid > best then
        second, best, winner = best, bid, trader
      elseif bid > second then
        second = bid
      end
    end
    if winner then
      winner.cash = winner.cash - second
      winner.won = winner.won + 1
      turnover = turnover + second
    end
  end
  for _, trader in ipairs(traders) do trader.cash = trader.cash + 180 end
end
local most = 0
for _, trader in ipairs(traders) do most = math.max(most, trader.won) end
print("turnover " .. turnover .. " most won " .. most)
