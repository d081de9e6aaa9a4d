-- Maximum flow: Dinic's algorithm on N random layered networks of 1,202 nodes.

local seed = 20240229
---@type integer[], integer[], integer[], integer[], integer[], integer[]
local head, nxt, to, cap, lvl, cur

---@param n integer
local function rnd(n)
  seed = seed * 48271 % 2147483647
  return seed % n
end

local function filled(n, v)
  local a = {}
  for i = 1, n do a[i] = v end
  return a
end

local function arc(u, v, c)
  local e = #to + 1
  to[e], cap[e], nxt[e] = v, c, head[u]
  head[u] = e
end

local function edge(u, v, c)
  arc(u, v, c)
  arc(v, u, 0)
end

local function bfs(s, t, n)
  lvl = filled(n, -1)
  lvl[s] = 0
  local q, qi, qn = { s }, 1, 1
  while qi <= qn do
    local u = q[qi]
    qi = qi + 1
    local e = head[u]
    while e ~= -1 do
      if cap[e] > 0 and lvl[to[e]] < 0 then
        lvl[to[e]] = lvl[u] + 1
        qn = qn + 1
        q[qn] = to[e]
      end
      e = nxt[e]
    end
  end
  return lvl[t] >= 0
end

---@return integer
local function dfs(u, t, f)
  if u == t then return f end
  while cur[u] ~= -1 do
    local e = cur[u]
    local v = to[e]
    if cap[e] > 0 and lvl[v] == lvl[u] + 1 then
      local d = dfs(v, t, math.min(f, cap[e]))
      if d > 0 then
        local back = e - 1 + e % 2 * 2
        cap[e] = cap[e] - d
        cap[back] = cap[back] + d
        return d
      end
    end
    cur[u] = nxt[e]
  end
  return 0
end

local function solve(w, h)
  local n = w * h + 2
  local s, t = n - 1, n
  head, nxt, to, cap, cur = filled(n, -1), {}, {}, {}, {}
  for i = 1, w do
    edge(s, i, 200)
    edge(w * (h - 1) + i, t, 200)
  end
  for u = 1, w * (h - 1) do
    for _ = 1, 4 do
      local v = math.ceil(u / w) * w + rnd(w) + 1
      edge(u, v, 1 + rnd(60))
    end
  end
  local flow = 0
  while bfs(s, t, n) do
    for i = 1, n do cur[i] = head[i] end
    repeat
      local f = dfs(s, t, 1000000000)
      flow = flow + f
    until f == 0
  end
  return flow
end

local sum, best = 0, 0
for _ = 1, tonumber(arg[1]) or 0 do
  local f = solve(40, 30)
  sum = sum + f
  best = math.max(best, f)
end
print(string.format("%d %d", sum, best))
