-- Events as enum values: N orders pass through subscribers, which keep an immutable list of recent sales.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@param list table?
---@param count integer
local function take(list, count)
  if list and count > 0 then return { head = list.head, rest = take(list.rest, count - 1) } end
  return nil
end

---@param list table?
---@param start integer
---@param step function
local function fold(list, start, step)
  if not list then return start end
  return fold(list.rest, step(start, list.head), step)
end

local subscribers = {}
---@param event table
local function publish(event)
  for _, handler in ipairs(subscribers) do handler(event) end
end

local stock, refused, peak = {}, 0, 0
---@type table?
local recent = nil
subscribers[1] = function(event)
  local item = event.item
  if event.kind == "placed" then
    if (stock[item] or 0) < event.amount then refused = refused + 1 else stock[item] = stock[item] - event.amount end
  elseif event.kind == "cancelled" then
    stock[item] = (stock[item] or 0) + 1
  elseif event.kind == "restocked" then
    stock[item] = (stock[item] or 0) + event.amount
  end
end
subscribers[2] = function(event)
  if event.kind == "placed" then
    recent = { head = event.amount, rest = recent }
  elseif event.kind == "tick" then
    recent = take(recent, 20)
    peak = math.max(peak, fold(recent, 0, function(sum, amount) return sum + amount end))
  end
end
for _ = 1, tonumber(arg[1]) do
  local item, choice = below(200), below(8)
  if choice == 0 then
    publish({ kind = "cancelled", item = item })
  elseif choice == 1 then
    publish({ kind = "restocked", item = item, amount = 14 })
  elseif choice == 2 then
    publish({ kind = "tick" })
  else
    publish({ kind = "placed", item = item, amount = 1 + below(5) })
  end
end
print("refused " .. refused .. " peak " .. peak)
