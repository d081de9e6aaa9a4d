-- Backtracking: N times, count the ways to place nine queens with one square forbidden.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias QueenBoard { size: integer, forbidden: integer, placed: integer[] }

local abs = math.abs

---@type fun(board: QueenBoard, row: integer, column: integer): boolean
local function is_safe(board, row, column)
  if row * board.size + column == board.forbidden then return false end
  for earlier = 1, row do
    local other = board.placed[earlier]
    if other == column or abs(other - column) == row - earlier + 1 then return false end
  end
  return true
end

---@type fun(board: QueenBoard, row: integer): integer
local function solutions(board, row)
  if row == board.size then return 1 end
  local count = 0
  for column = 0, board.size - 1 do
    if is_safe(board, row, column) then
      board.placed[row + 1] = column
      count = count + solutions(board, row + 1)
    end
  end
  return count
end

local hash = 0
for _ = 1, tonumber(arg[1]) do
  hash = (hash * 31 + solutions({ size = 9, forbidden = below(81), placed = {} }, 0)) % 1000003
end
print(string.format("hash %d", hash))
