-- Web pages: parse a template with sections and fields, and fill it in for N invoices.

local rounds = tonumber(arg[1]) or 0
local seed = 2027

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local SOURCE = "<h1>Invoice {number}</h1><p>{customer}</p><table>{#lines}<tr><td>{item}</td><td>{count}</td>" ..
  "<td>{#notes}<i>{note} for {customer}</i>{/}</td></tr>{/}</table><p>Thank you, {customer}.</p>"

local at = 1

---@return table[]
local function parse()
  local parts = {}
  while true do
    local open = SOURCE:find("{", at, true)
    parts[#parts + 1] = { kind = "text", text = SOURCE:sub(at, open and open - 1 or #SOURCE) }
    if not open then return parts end
    at = SOURCE:find("}", open, true) + 1
    local tag = SOURCE:sub(open + 1, at - 2)
    if tag == "/" then return parts end
    local is_section = tag:sub(1, 1) == "#"
    parts[#parts + 1] = is_section and { kind = "section", text = tag:sub(2), parts = parse() } or { kind = "field", text = tag }
  end
end

---@param scopes table[]
---@param name string
local function look_up(scopes, name)
  local depth = #scopes
  while scopes[depth][name] == nil do depth = depth - 1 end
  return scopes[depth][name]
end

---@param parts table[]
---@param scopes table[]
---@param out string[]
local function render(parts, scopes, out)
  for _, part in ipairs(parts) do
    if part.kind == "text" then
      out[#out + 1] = part.text
    elseif part.kind == "field" then
      out[#out + 1] = (tostring(look_up(scopes, part.text)):gsub("&", "&amp;"))
    else
      for _, scope in ipairs(look_up(scopes, part.text)) do
        scopes[#scopes + 1] = scope
        render(part.parts, scopes, out)
        scopes[#scopes] = nil
      end
    end
  end
end

local items, parts, size = { "nuts & bolts", "washers", "a long hinge", "glue" }, parse(), 0
for number = 0, rounds - 1 do
  local lines, out = {}, {}
  for i = 1, 3 + below(8) do
    local notes = below(3) == 0 and { { note = "packed apart" } } or {}
    lines[i] = { item = items[below(4) + 1], count = below(500), notes = notes }
  end
  render(parts, { { number = number, customer = "Customer " .. below(900), lines = lines } }, out)
  size = size + #table.concat(out)
end
print("size " .. size)
