-- Compression: N times, build a Huffman code for a text of 6,000 characters, and encode and decode the text.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

---@param nodes table[]
local function take_lightest(nodes)
  local best = 1
  for i = 2, #nodes do
    if nodes[i].weight < nodes[best].weight then best = i end
  end
  return table.remove(nodes, best)
end

---@param text string
local function build_tree(text)
  local leaves, nodes = {}, {}
  for i = 1, #text do
    local symbol = text:sub(i, i)
    if not leaves[symbol] then
      leaves[symbol] = { weight = 0, symbol = symbol }
      nodes[#nodes + 1] = leaves[symbol]
    end
    leaves[symbol].weight = leaves[symbol].weight + 1
  end
  while #nodes > 1 do
    local left = take_lightest(nodes)
    local right = take_lightest(nodes)
    nodes[#nodes + 1] = { weight = left.weight + right.weight, left = left, right = right }
  end
  return nodes[1]
end

---@param node table
---@param prefix string
---@param codes table<string, string>
local function collect(node, prefix, codes)
  if node.symbol then
    codes[node.symbol] = prefix
  else
    collect(node.left, prefix .. "0", codes)
    collect(node.right, prefix .. "1", codes)
  end
end

---@param root table
---@param bits string
local function decode(root, bits)
  local symbols, count, node = {}, 0, root
  for i = 1, #bits do
    node = bits:byte(i) == 48 and node.left or node.right
    if node.symbol then
      count = count + 1
      symbols[count] = node.symbol
      node = root
    end
  end
  return table.concat(symbols)
end

local alphabet, total, intact = " etaoinshrdlucmfwypvbgkqjxz", 0, 0
for _ = 1, rounds do
  local letters, pieces, codes = {}, {}, {}
  for i = 1, 6000 do
    local at = below(below(27) + 1) + 1
    letters[i] = alphabet:sub(at, at)
  end
  local text = table.concat(letters)
  local root = build_tree(text)
  collect(root, "", codes)
  for i = 1, #text do pieces[i] = codes[text:sub(i, i)] end
  local bits = table.concat(pieces)
  total = total + #bits
  if decode(root, bits) == text then intact = intact + 1 end
end
print("bits " .. total .. " intact " .. intact)
