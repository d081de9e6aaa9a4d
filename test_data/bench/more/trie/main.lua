-- Prefix tree: N times, insert random words, and count and spell the completions of prefixes.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@param node table
---@param text string
local function insert(node, text)
  for i = 1, #text do
    local ch = text:sub(i, i)
    if not node.children[ch] then node.children[ch] = { children = {}, count = 0 } end
    node = node.children[ch]
  end
  node.count = node.count + 1
end

---@param node table
---@param text string
---@param found string[]
local function collect(node, text, found)
  if node.count > 0 then found[#found + 1] = text end
  local letters = {}
  for letter in pairs(node.children) do letters[#letters + 1] = letter end
  table.sort(letters)
  for _, letter in ipairs(letters) do collect(node.children[letter], text .. letter, found) end
end

---@param node table
---@param prefix string
local function complete(node, prefix)
  local found = {}
  for i = 1, #prefix do
    node = node.children[prefix:sub(i, i)]
    if not node then return found end
  end
  collect(node, prefix, found)
  return found
end

---@param length integer
local function word(length)
  local text = ""
  for _ = 1, length do
    local at = 1 + below(12)
    text = text .. ("etaoinshrdlu"):sub(at, at)
  end
  return text
end

local words, letters = 0, 0
for _ = 1, tonumber(arg[1]) do
  local root = { children = {}, count = 0 }
  for _ = 1, 3000 do insert(root, word(3 + below(7))) end
  for _ = 1, 300 do
    local found = complete(root, word(3))
    words = words + #found
    if #found > 0 then letters = letters + #found[1] end
  end
end
print("words " .. words .. " letters " .. letters)
