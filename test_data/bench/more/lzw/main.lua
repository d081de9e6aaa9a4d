-- Compression: pack N generated documents with LZW, unpack them again, and check that nothing changed.

local ALPHABET = "abcdefghijklmnopqrstuvwxyz ."
local TABLE_LIMIT = 4096

---@param seed integer
local function make_random(seed)
  return function(limit)
    seed = (seed * 69069 + 1) % 4294967296
    return math.floor(seed / 65536) % limit
  end
end

---@param random fun(limit: integer): integer
---@param sentence_count integer
local function make_document(random, sentence_count)
  local syllables = {}
  for syllable in ("ka ri mo ta ne shi lo ven dar qu ix ol the and ing er"):gmatch("%S+") do
    syllables[#syllables + 1] = syllable
  end
  local sentences = {}
  for s = 1, sentence_count do
    local words = {}
    for w = 1, 4 + random(8) do
      local word = ""
      for _ = 1, 1 + random(3) do
        word = word .. syllables[random(#syllables) + 1]
      end
      words[w] = word
    end
    sentences[s] = table.concat(words, " ") .. "."
  end
  return table.concat(sentences, " ")
end

---@param text string
local function compress(text)
  local known, size = {}, #ALPHABET
  for i = 1, size do
    known[ALPHABET:sub(i, i)] = i
  end
  local codes = {}
  local phrase = ""
  for i = 1, #text do
    local letter = text:sub(i, i)
    local longer = phrase .. letter
    if known[longer] then
      phrase = longer
    else
      codes[#codes + 1] = known[phrase]
      if size < TABLE_LIMIT then
        size = size + 1
        known[longer] = size
      end
      phrase = letter
    end
  end
  codes[#codes + 1] = known[phrase]
  return codes
end

---@param codes integer[]
local function decompress(codes)
  local known, size = {}, #ALPHABET
  for i = 1, size do
    known[i] = ALPHABET:sub(i, i)
  end
  local previous = known[codes[1]]
  local pieces = { previous }
  for i = 2, #codes do
    local code = codes[i]
    if code > size + 1 then
      return nil, "bad code " .. code
    end
    local entry = known[code] or previous .. previous:sub(1, 1)
    pieces[i] = entry
    if size < TABLE_LIMIT then
      size = size + 1
      known[size] = previous .. entry:sub(1, 1)
    end
    previous = entry
  end
  return table.concat(pieces)
end

local random = make_random(99)
local plain_bytes, packed_bytes, intact = 0, 0, 0
for _ = 1, tonumber(arg[1]) or 0 do
  local text = make_document(random, 400)
  local codes = compress(text)
  if assert(decompress(codes)) == text then
    intact = intact + 1
  end
  plain_bytes = plain_bytes + #text
  packed_bytes = packed_bytes + math.ceil(#codes * 12 / 8)
end
print(string.format("plain %d packed %d intact %d", plain_bytes, packed_bytes, intact))
