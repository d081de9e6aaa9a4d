-- Data script: count ranked ballots in N districts by instant runoff, and compare with two other methods.

---@alias Ballot { ranking: string[], postal: boolean, signed: boolean }

local parties = { "Amber", "Blue", "Coral", "Dune", "Emerald", "Fuchsia", "Grey" }
local state = 1815
local function random(n)
  state = state * 16807 % 2147483647
  return state % n
end

local function map(list, change)
  local result = {}
  for i, item in ipairs(list) do result[i] = change(item) end
  return result
end

local function filter(list, keep)
  local result = {}
  for _, item in ipairs(list) do
    if keep(item) then result[#result + 1] = item end
  end
  return result
end

local function contains(list, wanted)
  for _, item in ipairs(list) do
    if item == wanted then return true end
  end
  return false
end

--- Voters favour the parties that are strong in their district, and most rank only a few.
---@param urn string[]
local function castBallot(urn)
  local ranking = {}
  for _ = 1, 2 + random(7) do
    local party = urn[random(#urn) + 1]
    if not contains(ranking, party) then ranking[#ranking + 1] = party end
  end
  return { ranking = ranking, postal = random(5) == 0, signed = random(50) ~= 0 }
end

local function zeroes(names)
  local counts = {}
  for _, name in ipairs(names) do counts[name] = 0 end
  return counts
end

local function strongest(names, counts)
  local best = names[1]
  for _, name in ipairs(names) do
    if counts[name] > counts[best] then best = name end
  end
  return best
end

---@param ballots Ballot[]
local function firstChoices(ballots, standing)
  local counts = zeroes(standing)
  local function isStanding(party) return counts[party] end
  local rankings = map(ballots, function(ballot) return filter(ballot.ranking, isStanding) end)
  for _, ranking in ipairs(filter(rankings, function(ranking) return #ranking > 0 end)) do
    counts[ranking[1]] = counts[ranking[1]] + 1
  end
  return counts
end

---@param ballots Ballot[]
local function runoff(ballots, standing)
  if #standing == 1 then return standing[1] end
  local counts = firstChoices(ballots, standing)
  local weakest = standing[1]
  for _, party in ipairs(standing) do
    if counts[party] < counts[weakest] then weakest = party end
  end
  return runoff(ballots, filter(standing, function(party) return party ~= weakest end))
end

---@param ballots Ballot[]
local function borda(ballots, standing)
  local points = zeroes(standing)
  for _, ballot in ipairs(ballots) do
    for place, party in ipairs(ballot.ranking) do points[party] = points[party] + #standing - place + 1 end
  end
  return strongest(standing, points)
end

local function award(counts, party) counts[party] = counts[party] + 1 end

local seats = { runoff = zeroes(parties), plurality = zeroes(parties), borda = zeroes(parties) }
local rejected = 0
for _ = 1, tonumber(arg[1]) or 0 do
  local urn = {}
  for _, party in ipairs(parties) do
    for _ = 1, 5 + random(4) do urn[#urn + 1] = party end
  end
  local cast = {}
  for voter = 1, 1500 do cast[voter] = castBallot(urn) end
  local valid = filter(cast, function(ballot) return not ballot.postal or ballot.signed end)
  rejected = rejected + #cast - #valid
  award(seats.runoff, runoff(valid, parties))
  award(seats.plurality, strongest(parties, firstChoices(valid, parties)))
  award(seats.borda, borda(valid, parties))
end
for _, party in ipairs(parties) do
  print(table.concat({ party, seats.runoff[party], seats.plurality[party], seats.borda[party] }, " "))
end
print("rejected " .. rejected)
