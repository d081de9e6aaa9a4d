-- Text search: N times, index 150 generated notes by their word stems, and rank them for 40 queries.

local STEMS = {}
for word in ("walk paint cook load print sort pack mark plant climb count build test check fold mail"):gmatch("%S+") do
  STEMS[#STEMS + 1] = word
end
local PREFIXES = { "", "", "", "re", "un", "over", "pre", "out" }
local SUFFIXES = { "ing", "ed", "er", "s" }
local STOP_WORDS = { the = true, of = true, a = true, to = true }
local seed = 404

---@param items string[]
local function pick(items)
  seed = seed * 16807 % 2147483647
  return items[seed % #items + 1]
end

---@param length integer
local function make_text(length)
  local fillers = { "the", "of", "a", "to", "The", "A" }
  local words = {}
  for i = 0, length - 1 do
    local word = pick(PREFIXES) .. pick(STEMS)
    if i % 3 ~= 0 then word = word .. pick(SUFFIXES) end
    if i % 7 == 0 then word = word:sub(1, 1):upper() .. word:sub(2) end
    words[#words + 1] = i % 7 == 6 and word .. "." or word
    if i % 4 == 1 then words[#words + 1] = pick(fillers) end
  end
  return table.concat(words, " ")
end

---@param word string
local function stem(word)
  for _, suffix in ipairs(SUFFIXES) do
    if word:sub(-#suffix) == suffix then return word:sub(1, #word - #suffix) end
  end
  return word
end

---@param text string
local function terms(text)
  local found = {}
  for word in text:lower():gsub("%.", ""):gmatch("[^ ]+") do
    if not STOP_WORDS[word] then found[#found + 1] = stem(word) end
  end
  return found
end

---@param notes string[]
local function build_index(notes)
  local index = {}
  for i, note in ipairs(notes) do
    local id = i - 1
    for _, term in ipairs(terms(note)) do
      if not index[term] then index[term] = {} end
      local postings = index[term]
      local last = postings[#postings]
      if last and last.note == id then
        last.count = last.count + 1
      else
        postings[#postings + 1] = { note = id, count = 1 }
      end
    end
  end
  return index
end

---@param query string
local function search(index, query)
  local scores = {}
  for _, term in ipairs(terms(query)) do
    local postings = index[term] or {}
    for _, posting in ipairs(postings) do
      scores[posting.note] = (scores[posting.note] or 0) + math.floor(posting.count * 1000 / #postings)
    end
  end
  local hits = {}
  for note, score in pairs(scores) do hits[#hits + 1] = { note = note, score = score } end
  table.sort(hits, function(a, b)
    if a.score == b.score then return a.note < b.note end
    return a.score > b.score
  end)
  return { hits[1], hits[2], hits[3] }
end

local digest, best = 0, ""
for _ = 1, tonumber(arg[1]) or 0 do
  local notes = {}
  for i = 0, 149 do notes[i + 1] = make_text(20 + i % 30) end
  local index = build_index(notes)
  for _ = 1, 40 do
    local labels = {}
    for i, hit in ipairs(search(index, make_text(2))) do
      digest = (digest * 31 + hit.note + hit.score) % 1000003
      labels[i] = string.format("%d:%d", hit.note, hit.score)
    end
    best = table.concat(labels, " ")
  end
end
print(string.format("digest %d last %s", digest, best))
