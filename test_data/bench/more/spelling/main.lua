-- Spell checking: correct N mistyped words by edit distance to the words of a generated dictionary.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local abs, min, byte, sub = math.abs, math.min, string.byte, string.sub

local function random_letter()
  local at = below(16) + 1
  return sub("etaoinshrdlucmfw", at, at)
end

---@type fun(a: string, b: string): integer
local function distance(a, b)
  local row = {}
  for j = 0, #b do row[j + 1] = j end
  for i = 1, #a do
    local letter = byte(a, i)
    local diagonal = row[1]
    row[1] = i
    for j = 1, #b do
      local above = row[j + 1]
      local cost = letter == byte(b, j) and 0 or 1
      row[j + 1] = min(min(above, row[j]) + 1, diagonal + cost)
      diagonal = above
    end
  end
  return row[#b + 1]
end

---@alias Dictionary { words: string[], counts: table<string, integer> }

---@type fun(dictionary: Dictionary, word: string)
local function add(dictionary, word)
  if not dictionary.counts[word] then dictionary.words[#dictionary.words + 1] = word end
  dictionary.counts[word] = (dictionary.counts[word] or 0) + 1
end

-- The nearest word within two edits, the commoner one on a tie; empty if there is none.
---@type fun(dictionary: Dictionary, typed: string): string
local function correct(dictionary, typed)
  if dictionary.counts[typed] then return typed end
  local best, best_edits, best_count = "", 2, 0
  for _, word in ipairs(dictionary.words) do
    if abs(#word - #typed) <= best_edits then
      local edits = distance(typed, word)
      if edits < best_edits or (edits == best_edits and dictionary.counts[word] > best_count) then
        best, best_edits, best_count = word, edits, dictionary.counts[word]
      end
    end
  end
  return best
end

local dictionary = { words = {}, counts = {} }
for _ = 1, 1000 do
  local word = ""
  for _ = 1, 3 + below(8) do word = word .. random_letter() end
  for _ = 1, 1 + below(4) do add(dictionary, word) end
end
local restored, unknown, hash = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local word = dictionary.words[below(#dictionary.words) + 1]
  local typed = word
  for _ = 1, below(4) do
    local at = below(#typed)
    local added = below(3) == 0 and "" or random_letter()
    typed = sub(typed, 1, at) .. added .. sub(typed, at + below(2) + 1)
  end
  local guess = correct(dictionary, typed)
  if guess == word then restored = restored + 1 end
  if guess == "" then unknown = unknown + 1 end
  for i = 1, #guess do hash = (hash * 31 + byte(guess, i)) % 1000003 end
end
print(string.format("restored %d\nunknown %d\nhash %d", restored, unknown, hash))
