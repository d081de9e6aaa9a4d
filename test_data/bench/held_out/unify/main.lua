-- Symbols: N pairs of random types are unified, with an occurs check.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local BASE, VARIABLE, LIST, ARROW = 0, 1, 2, 3

---@param depth integer
local function random(depth)
  local choice = depth == 0 and below(4) or 3 + below(12)
  if choice == 0 then return { kind = BASE, id = below(2) } end
  if choice < 4 then return { kind = VARIABLE, id = below(64) } end
  if choice == 4 then return { kind = LIST, first = random(depth - 1) } end
  return { kind = ARROW, first = random(depth - 1), second = random(depth - 1) }
end

---@param term table
---@param bound table[]
local function resolve(term, bound)
  if term.kind == VARIABLE and bound[term.id] then return resolve(bound[term.id], bound) end
  return term
end

---@param id integer
---@param term table
---@param bound table[]
local function occurs(id, term, bound)
  local found = resolve(term, bound)
  if found.kind == BASE then return false end
  if found.kind == VARIABLE then return found.id == id end
  if found.kind == LIST then return occurs(id, found.first, bound) end
  return occurs(id, found.first, bound) or occurs(id, found.second, bound)
end

---@param id integer
---@param term table
---@param bound table[]
local function bind(id, term, bound)
  if occurs(id, term, bound) then return 1 end
  bound[id] = term
  return 0
end

---@param left table
---@param right table
---@param bound table[]
local function unify(left, right, bound)
  local a, b = resolve(left, bound), resolve(right, bound)
  if a.kind == VARIABLE then return b.kind == VARIABLE and b.id == a.id and 0 or bind(a.id, b, bound) end
  if b.kind == VARIABLE then return bind(b.id, a, bound) end
  if a.kind ~= b.kind then return 1 end
  if a.kind == BASE then return a.id == b.id and 0 or 1 end
  if a.kind == LIST then return unify(a.first, b.first, bound) end
  return unify(a.first, b.first, bound) + unify(a.second, b.second, bound)
end

local clashes = 0
for _ = 1, rounds do clashes = clashes + unify(random(5), random(5), {}) end
print("clashes " .. clashes)
