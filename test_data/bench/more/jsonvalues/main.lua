-- Parsing: N times, read a JSON text of 60 parcels into a hierarchy of value objects, and query them.

---@param parent table?
---@return table
local function class(parent)
  local methods = setmetatable({}, parent)
  methods.__index = methods
  return methods
end

local Vector = class()
function Vector.new() return setmetatable({ storage = { false, false, false, false }, capacity = 4, count = 0 }, Vector) end
function Vector:at(index) return self.storage[index] end
function Vector:append(item)
  if self.count == self.capacity then
    local larger = {}
    self.capacity = self.count * 2
    for i = 1, self.capacity do larger[i] = self.storage[i] or false end
    self.storage = larger
  end
  self.count = self.count + 1
  self.storage[self.count] = item
end
---@param action fun(item: any)
function Vector:forEach(action)
  for i = 1, self.count do action(self.storage[i]) end
end
---@param test fun(item: any): boolean
function Vector:indexWhere(test)
  for i = 1, self.count do
    if test(self.storage[i]) then return i end
  end
  return 0
end

local JsonValue = class()
function JsonValue.isTrue(_) return false end
function JsonValue.asNumber(_) error("not a number") end
function JsonValue.weight(_) return 1 end

local JsonLiteral = class(JsonValue)
function JsonLiteral.new(word) return setmetatable({ word = word }, JsonLiteral) end
function JsonLiteral:isTrue() return self.word == "true" end

local JsonNumber = class(JsonValue)
function JsonNumber.new(digits) return setmetatable({ digits = digits }, JsonNumber) end
function JsonNumber:asNumber() return tonumber(self.digits) end

local JsonString = class(JsonValue)
function JsonString.new(text) return setmetatable({ text = text }, JsonString) end
function JsonString:weight() return #self.text end

local JsonArray = class(JsonValue)
function JsonArray.new() return setmetatable({ values = Vector.new() }, JsonArray) end
function JsonArray:weight()
  local sum = 1
  self.values:forEach(function(value) sum = sum + value:weight() end)
  return sum
end

local JsonObject = class(JsonArray)
function JsonObject.new() return setmetatable({ values = Vector.new(), names = Vector.new() }, JsonObject) end
function JsonObject:add(name, value)
  self.names:append(name)
  self.values:append(value)
end
function JsonObject:member(name) return self.values:at(self.names:indexWhere(function(each) return each == name end)) end

local Parser = class()
---@param input string
function Parser.new(input)
  local parser = setmetatable({ input = input, index = 0, current = "" }, Parser)
  parser:advance()
  return parser
end
function Parser:advance()
  self.index = self.index + 1
  self.current = self.input:sub(self.index, self.index)
end
function Parser:skipSpace()
  while self.current == " " or self.current == "\n" do self:advance() end
end
---@param ch string
function Parser:accept(ch)
  self:skipSpace()
  if self.current ~= ch then return false end
  self:advance()
  return true
end
---@param ch string
function Parser:expect(ch)
  if not self:accept(ch) then error("expected " .. ch .. " at " .. self.index) end
end
function Parser:readValue()
  self:skipSpace()
  local ch = self.current
  if ch == "{" then return self:readObject() end
  if ch == "[" then return self:readArray() end
  if ch == '"' then return JsonString.new(self:readString()) end
  if ch == "t" then return self:readLiteral("true") end
  if ch == "f" then return self:readLiteral("false") end
  if ch == "n" then return self:readLiteral("null") end
  return self:readNumber()
end
function Parser:readSequence(open, close, readItem)
  self:expect(open)
  if self:accept(close) then return end
  readItem()
  while self:accept(",") do readItem() end
  self:expect(close)
end
function Parser:readArray()
  local array = JsonArray.new()
  self:readSequence("[", "]", function() array.values:append(self:readValue()) end)
  return array
end
function Parser:readObject()
  local object = JsonObject.new()
  self:readSequence("{", "}", function()
    local name = self:readString()
    self:expect(":")
    object:add(name, self:readValue())
  end)
  return object
end
---@param word string
function Parser:readLiteral(word)
  for i = 1, #word do self:expect(word:sub(i, i)) end
  return JsonLiteral.new(word)
end
function Parser:readNumber()
  local start = self.index
  if self.current == "-" then self:advance() end
  while self.current >= "0" and self.current <= "9" do self:advance() end
  if self.index == start then error("expected a value at " .. start) end
  return JsonNumber.new(self.input:sub(start, self.index - 1))
end
function Parser:readString()
  self:expect('"')
  local text, start = "", self.index
  while self.current ~= '"' do
    if self.current == "" then error("unfinished string") end
    if self.current == "\\" then
      text = text .. self.input:sub(start, self.index - 1)
      self:advance()
      text = text .. (self.current == "n" and "\n" or self.current)
      start = self.index + 1
    end
    self:advance()
  end
  text = text .. self.input:sub(start, self.index - 1)
  self:advance()
  return text
end

local function makeDocument()
  local parcels = {}
  for i = 0, 59 do
    local note = i % 5 == 0 and [["ring \"twice\"\nthen wait"]] or "null"
    local head = string.format('{"id": %d, "express": %s, "grams": %d', i * 7919, tostring(i % 3 == 0), i * 37 % 900)
    local to = string.format('"to": {"street": "Harbour Road %d", "place": [%d, %d]}', i, i - 30, i * i)
    parcels[#parcels + 1] = head .. ", " .. to .. ', "tags": ["fragile", "dry", []], "note": ' .. note .. "}"
  end
  return '{"depot": "north", "parcels": [\n' .. table.concat(parcels, ",\n") .. "]}"
end

local text = makeDocument()
local weight, grams = 0, 0
for round = 0, (tonumber(arg[1]) or 0) - 1 do
  local root = Parser.new(text):readValue()
  weight = weight + root:weight()
  root:member("parcels").values:forEach(function(parcel)
    if parcel:member("express"):isTrue() then grams = grams + parcel:member("grams"):asNumber() + round % 3 end
  end)
end
print(string.format("length %d weight %d grams %d", #text, weight, grams))
