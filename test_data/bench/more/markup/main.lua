-- Searching and replacing: N times, turn 400 lines of light markup into HTML.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local function line()
  local words = { "box", "loop", "*carrier*", "a < b", "join", "R&D", "*plan*", "value", "the", "of" }
  local text = ({ "", "", "- ", "## " })[1 + below(4)]
  for _ = 1, 3 + below(14) do text = text .. words[1 + below(10)] .. " " end
  return text
end

---@param text string
local function inline(text)
  local first, last = 1, #text
  while text:byte(first) == 32 do first = first + 1 end
  while text:byte(last) == 32 do last = last - 1 end
  text = text:sub(first, last):gsub("&", "&amp;"):gsub("<", "&lt;")
  local html, done = "", 1
  while true do
    local open = text:find("*", done, true)
    if not open then return html .. text:sub(done) end
    local close = text:find("*", open + 1, true)
    html = html .. text:sub(done, open - 1) .. "<em>" .. text:sub(open + 1, close - 1) .. "</em>"
    done = close + 1
  end
end

---@param text string
local function block(text)
  if text:sub(1, 3) == "## " then return "<h2>" .. inline(text:sub(4)) .. "</h2>" end
  if text:sub(1, 2) == "- " then return "<li>" .. inline(text:sub(3)) .. "</li>" end
  return "<p>" .. inline(text) .. "</p>"
end

local lines, hash = {}, 0
for i = 1, 4000 do lines[i] = line() end
for _ = 1, tonumber(arg[1]) do
  local blocks = {}
  for i = 1, 400 do blocks[i] = block(lines[1 + below(4000)]) end
  local page = table.concat(blocks, "\n")
  hash = (hash * 31 + #page + page:byte(1 + below(#page))) % 1000003
end
print(string.format("hash %d", hash))
