-- Graph colouring: colour N random maps of 300 radio masts, always at the mast with the most colours around it.

local MASTS = 300

local Rng = { state = 77 }

---@param n integer
function Rng:below(n)
  self.state = self.state * 48271 % 2147483647
  return self.state % n
end

---@param list integer[]
---@param value integer
local function contains(list, value)
  for i = 1, #list do
    if list[i] == value then return true end
  end
  return false
end

local function build_network()
  local masts = {}
  for id = 1, MASTS do
    local x = Rng:below(1000)
    local y = Rng:below(1000)
    local mast = { x = x, y = y, neighbours = {}, colour = -1, blocked = {}, saturation = 0 }
    for _, other in ipairs(masts) do
      local dx, dy = other.x - x, other.y - y
      if dx * dx + dy * dy < 130 * 130 then
        table.insert(other.neighbours, mast)
        table.insert(mast.neighbours, other)
      end
    end
    masts[id] = mast
  end
  return masts
end

---@param masts table[]
local function most_urgent(masts)
  local best
  for _, mast in ipairs(masts) do
    if mast.colour < 0 then
      if not best or mast.saturation > best.saturation then
        best = mast
      elseif mast.saturation == best.saturation and #mast.neighbours > #best.neighbours then
        best = mast
      end
    end
  end
  return best
end

local function paint(mast)
  local colour = 0
  while contains(mast.blocked, colour) do colour = colour + 1 end
  mast.colour = colour
  for _, other in ipairs(mast.neighbours) do
    if not contains(other.blocked, colour) then
      table.insert(other.blocked, colour)
      other.saturation = other.saturation + 1
    end
  end
  return colour
end

---@param masts table[]
local function is_proper(masts)
  for _, mast in ipairs(masts) do
    for _, other in ipairs(mast.neighbours) do
      if other.colour == mast.colour then return false end
    end
  end
  return true
end

local colours, links, proper = 0, 0, 0
for _ = 1, tonumber(arg[1]) or 0 do
  local masts = build_network()
  local highest, mast = 0, most_urgent(masts)
  while mast do
    highest = math.max(highest, paint(mast))
    links = links + #mast.neighbours
    mast = most_urgent(masts)
  end
  colours = colours + highest + 1
  if is_proper(masts) then proper = proper + 1 end
end
print(string.format("links %d colours %d proper %d", math.floor(links / 2), colours, proper))
