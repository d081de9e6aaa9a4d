-- A map and a doubly linked list: N requests to a least-recently-used cache of 1,000 pages.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Entry { key: string, value: integer, newer: Entry, older: Entry }

local entries, count, ends = {}, 0, { key = "", value = 0 }
ends.newer, ends.older = ends, ends

---@param entry Entry
local function unlink(entry)
  entry.newer.older = entry.older
  entry.older.newer = entry.newer
end

---@type fun(key: string, fresh: integer): integer
local function fetch(key, fresh)
  local entry = entries[key]
  if entry then
    unlink(entry)
  else
    if count == 1000 then
      local oldest = ends.newer
      unlink(oldest)
      entries[oldest.key], count = nil, count - 1
    end
    entry = { key = key, value = fresh, newer = ends, older = ends }
    entries[key], count = entry, count + 1
  end
  entry.older, entry.newer = ends.older, ends
  ends.older.newer = entry
  ends.older = entry
  return entry.value
end

local hash = 0
for request = 0, tonumber(arg[1]) - 1 do
  hash = (hash * 31 + fetch("/pages/" .. below(1 + below(3000)), request)) % 1000003
end
print(string.format("hash %d", hash))
