-- Card games: shuffle a deck N times, deal ten hands from it, and count them by rank.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

---@param hand { rank: integer, suit: string }[]
local function classify(hand)
  local counts, groups = { 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 }, {}
  for _, card in ipairs(hand) do counts[card.rank] = counts[card.rank] + 1 end
  for _, count in ipairs(counts) do
    if count > 1 then groups[#groups + 1] = count end
  end
  if #groups == 2 then return groups[1] + groups[2] == 5 and "full house" or "two pairs" end
  if #groups == 1 then return ({ "pair", "three", "four" })[groups[1] - 1] end
  local ranks, is_flush = {}, true
  for i, card in ipairs(hand) do
    ranks[i] = card.rank
    is_flush = is_flush and card.suit == hand[1].suit
  end
  table.sort(ranks)
  local is_straight = ranks[5] - ranks[1] == 4
  if is_flush then return is_straight and "straight flush" or "flush" end
  return is_straight and "straight" or "high card"
end

local deck, tally, names = {}, {}, {}
for _, suit in ipairs({ "clubs", "diamonds", "hearts", "spades" }) do
  for rank = 1, 13 do deck[#deck + 1] = { rank = rank, suit = suit } end
end
for _ = 1, rounds do
  for i = 2, 52 do
    local j = below(i) + 1
    deck[i], deck[j] = deck[j], deck[i]
  end
  for at = 0, 45, 5 do
    local name = classify({ deck[at + 1], deck[at + 2], deck[at + 3], deck[at + 4], deck[at + 5] })
    tally[name] = (tally[name] or 0) + 1
  end
end
for name in pairs(tally) do names[#names + 1] = name end
table.sort(names)
for _, name in ipairs(names) do print(name .. " " .. tally[name]) end
