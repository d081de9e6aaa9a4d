-- Data script: N times, write an access log, parse its lines into records and total them by page.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local function make_log()
  local pages = { "/index.html", "/api/users", "/api/orders", "/static/app.js", "/login", "/search" }
  local lines = {}
  for i = 1, 2000 do
    local status = below(10) == 0 and 404 or 200
    local page = pages[1 + below(6)] .. "?id=" .. below(1000)
    lines[i] = "10.0." .. below(8) .. "." .. below(50) .. " get " .. page .. " " .. status .. " " .. below(9000)
  end
  return table.concat(lines, "\n")
end

---@param line string
local function parse(line)
  local parts = {}
  for part in line:gmatch("[^ ]+") do parts[#parts + 1] = part end
  return {
    address = parts[1],
    method = parts[2]:upper(),
    page = parts[3]:sub(1, parts[3]:find("?", 1, true) - 1),
    status = tonumber(parts[4]),
    bytes = tonumber(parts[5]),
  }
end

local totals, keys, visitors, visitor_count = {}, {}, {}, 0
for _ = 1, tonumber(arg[1]) do
  local hits = {}
  for line in make_log():gmatch("[^\n]+") do hits[#hits + 1] = parse(line) end
  for _, hit in ipairs(hits) do
    if hit.status == 200 and hit.page:sub(1, 7) ~= "/static" then
      local key = hit.method .. " " .. hit.page
      if not totals[key] then totals[key], keys[#keys + 1] = { hits = 0, bytes = 0 }, key end
      totals[key].hits = totals[key].hits + 1
      totals[key].bytes = totals[key].bytes + hit.bytes
      if not visitors[hit.address] then visitors[hit.address], visitor_count = true, visitor_count + 1 end
    end
  end
end
table.sort(keys)
for _, key in ipairs(keys) do print(string.format("%s %d %d", key, totals[key].hits, totals[key].bytes)) end
print("visitors " .. visitor_count)
