-- Data: N batches of invoice lines are written, parsed, grouped by customer and ranked.

local rounds = tonumber(arg[1]) or 0
local seed = 1861

---@param limit integer
local function below(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

local PRODUCTS = { "cable", "keyboard", "monitor stand", "lamp", "docking station" }

local function batch()
  local lines = {}
  for i = 1, 400 do
    lines[i] = "customer-" .. below(60) .. ";" .. PRODUCTS[below(5) + 1] .. ";" .. 1 + below(9) .. ";"
      .. 199 + below(9000)
  end
  return lines
end

local written, top = 0, ""
for _ = 1, rounds do
  local byName, accounts = {}, {}
  for _, line in ipairs(batch()) do
    local name, product, count, price = line:match("([^;]*);([^;]*);([^;]*);([^;]*)")
    local account = byName[name]
    if not account then
      account = { name = name, cents = 0, bulky = 0, arrival = #accounts }
      byName[name], accounts[#accounts + 1] = account, account
    end
    account.cents = account.cents + tonumber(count) * tonumber(price)
    if product:find(" ", 1, true) then account.bulky = account.bulky + 1 end
  end
  table.sort(accounts, function(a, b)
    if a.cents == b.cents then return a.arrival < b.arrival end
    return a.cents > b.cents
  end)
  local rows = {}
  for i = 1, 10 do
    local account = accounts[i]
    rows[i] = account.name:upper() .. " owes " .. math.floor(account.cents / 100) .. " for " .. account.bulky
      .. " bulky"
  end
  written = written + #table.concat(rows, "\n")
  top = rows[1]
end
print(top .. ", " .. written .. " characters")
