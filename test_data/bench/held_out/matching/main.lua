-- Graphs: N largest matchings of workers with jobs, by augmenting paths.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local SIZE = 400

---@param worker integer
---@param skills integer[][]
---@param holder integer[]
---@param tried boolean[]
local function assign(worker, skills, holder, tried)
  for _, job in ipairs(skills[worker]) do
    if not tried[job] then
      tried[job] = true
      if holder[job] < 0 or assign(holder[job], skills, holder, tried) then
        holder[job] = worker
        return true
      end
    end
  end
  return false
end

local matched, check = 0, 0
for round = 0, rounds - 1 do
  local skills, holder = {}, {}
  for worker = 0, SIZE - 1 do
    local jobs = {}
    for i = 1, 2 + below(4) do jobs[i] = below(SIZE) end
    skills[worker], holder[worker] = jobs, -1
  end
  for worker = 0, SIZE - 1 do
    local tried = {}
    for job = 0, SIZE - 1 do tried[job] = false end
    if assign(worker, skills, holder, tried) then matched = matched + 1 end
  end
  check = check + holder[round % SIZE]
end
print("matched " .. matched .. " check " .. check)
