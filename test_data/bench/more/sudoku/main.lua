-- Sudoku: solve N generated puzzles by backtracking, always at the cell with the fewest candidates.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Solver { grid: integer[][], steps: integer }

-- A full grid with its digits shuffled, of which about two cells in five are kept.
local function make_puzzle()
  local digits = { 1, 2, 3, 4, 5, 6, 7, 8, 9 }
  for i = 2, 9 do
    local j = below(i) + 1
    digits[i], digits[j] = digits[j], digits[i]
  end
  local grid = {}
  for row = 0, 8 do
    local cells = {}
    for column = 0, 8 do
      cells[column + 1] = below(5) < 2 and digits[(row * 3 + floor(row / 3) + column) % 9 + 1] or 0
    end
    grid[row + 1] = cells
  end
  return grid
end

---@type fun(solver: Solver, row: integer, column: integer): integer[]
local function candidates(solver, row, column)
  local used = { [0] = false, false, false, false, false, false, false, false, false, false }
  for i = 1, 9 do
    used[solver.grid[row][i]] = true
    used[solver.grid[i][column]] = true
  end
  local top, left = row - (row - 1) % 3, column - (column - 1) % 3
  for r = top, top + 2 do
    for c = left, left + 2 do used[solver.grid[r][c]] = true end
  end
  local digits = {}
  for digit = 1, 9 do
    if not used[digit] then digits[#digits + 1] = digit end
  end
  return digits
end

---@type fun(solver: Solver): boolean
local function solve(solver)
  local best
  local best_row, best_column = 1, 1
  for row = 1, 9 do
    for column = 1, 9 do
      if solver.grid[row][column] == 0 then
        local digits = candidates(solver, row, column)
        if #digits == 0 then return false end
        if not best or #digits < #best then best, best_row, best_column = digits, row, column end
      end
    end
  end
  if not best then return true end
  for i = 1, #best do
    solver.steps = solver.steps + 1
    solver.grid[best_row][best_column] = best[i]
    if solve(solver) then return true end
  end
  solver.grid[best_row][best_column] = 0
  return false
end

local solved, steps, hash = 0, 0, 0
for _ = 1, tonumber(arg[1]) do
  local solver = { grid = make_puzzle(), steps = 0 }
  if solve(solver) then solved = solved + 1 end
  steps = steps + solver.steps
  for row = 1, 9 do
    for column = 1, 9 do hash = (hash * 31 + solver.grid[row][column]) % 1000003 end
  end
end
print(string.format("solved %d\nsteps %d\nhash %d", solved, steps, hash))
