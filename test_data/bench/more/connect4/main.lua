-- Game search: the computer plays N games of Connect Four against itself, looking six moves ahead.

local max = math.max

local COLUMNS, ROWS = 7, 6
local ORDER = { 4, 3, 5, 2, 6, 1, 7 }
local DIRECTIONS = { { 1, 0 }, { 0, 1 }, { 1, 1 }, { 1, -1 } }

---@class Board
---@field columns integer[][]
local Board = {}
Board.__index = Board

function Board.new()
  local columns = {}
  for c = 1, COLUMNS do columns[c] = {} end
  return setmetatable({ columns = columns, moves = 0 }, Board)
end

function Board:full() return self.moves == COLUMNS * ROWS end
function Board:player() return self.moves % 2 == 0 and "X" or "O" end
function Board:canPlay(c) return #self.columns[c] < ROWS end

function Board:play(c)
  table.insert(self.columns[c], self:player())
  self.moves = self.moves + 1
end

function Board:undo(c)
  table.remove(self.columns[c])
  self.moves = self.moves - 1
end

function Board:at(c, r)
  local column = self.columns[c]
  return column and column[r] or "."
end

function Board:run(c, r, dc, dr, piece)
  local count = 0
  while self:at(c + dc * (count + 1), r + dr * (count + 1)) == piece do count = count + 1 end
  return count
end

--- The longest line that a move in this column would make.
---@param c integer
function Board:lineAfter(c)
  local r, piece, longest = #self.columns[c] + 1, self:player(), 0
  for _, direction in ipairs(DIRECTIONS) do
    local dc, dr = direction[1], direction[2]
    longest = max(longest, 1 + self:run(c, r, dc, dr, piece) + self:run(c, r, -dc, -dr, piece))
  end
  return longest
end

---@class Engine
local Engine = {}
Engine.__index = Engine

---@param board Board
---@return integer score, integer column
function Engine:search(board, depth, alpha, beta)
  self.nodes = self.nodes + 1
  if board:full() then return 0, -1 end
  local bestScore, bestColumn = -10000, -1
  for i = 1, COLUMNS do
    local c = ORDER[i]
    if board:canPlay(c) then
      local line = board:lineAfter(c)
      if line >= 4 then return 1000 + depth, c end
      local score = line * 3 - math.abs(c - 4)
      if depth > 1 then
        board:play(c)
        score = -self:search(board, depth - 1, -beta, -alpha)
        board:undo(c)
      end
      if score > bestScore then bestScore, bestColumn = score, c end
      alpha = max(alpha, score)
      if alpha >= beta then break end
    end
  end
  return bestScore, bestColumn
end

---@param engine Engine
---@param opening integer
local function playGame(engine, opening)
  local board = Board.new()
  for _ = 1, 3 do
    board:play(opening % COLUMNS + 1)
    opening = math.floor(opening / COLUMNS)
  end
  while not board:full() do
    local _, c = engine:search(board, 6, -10000, 10000)
    if board:lineAfter(c) >= 4 then return board:player() end
    board:play(c)
  end
  return "draw"
end

local engine = setmetatable({ nodes = 0 }, Engine)
local wins = { X = 0, O = 0, draw = 0 }
for game = 0, (tonumber(arg[1]) or 0) - 1 do
  local winner = playGame(engine, game * 37)
  wins[winner] = wins[winner] + 1
end
print(string.format("X %d O %d draws %d", wins.X, wins.O, wins.draw))
print(string.format("nodes %d", engine.nodes))
