-- Air traffic control: find the near misses of 80 aircraft in N radar frames, with a red-black tree of voxels.

local VOXEL, SAFE_DISTANCE, AIRSPACE = 8, 2, 120
local floor, min, max = math.floor, math.min, math.max

local Vector = {}
Vector.__index = Vector

function Vector.new() return setmetatable({ storage = { false, false, false, false }, capacity = 4, size = 0 }, Vector) end

function Vector:append(item)
  if self.size == self.capacity then
    local larger = {}
    self.capacity = 2 * self.size
    for i = 1, self.capacity do larger[i] = self.storage[i] or false end
    self.storage = larger
  end
  self.size = self.size + 1
  self.storage[self.size] = item
end

---@param action fun(item: any)
function Vector:forEach(action)
  for i = 1, self.size do action(self.storage[i]) end
end

local Vec3 = {}
Vec3.__index = Vec3

---@param x number
---@param y number
---@param z number
function Vec3.new(x, y, z) return setmetatable({ x = x, y = y, z = z }, Vec3) end
function Vec3:plus(o) return Vec3.new(self.x + o.x, self.y + o.y, self.z + o.z) end
function Vec3:minus(o) return Vec3.new(self.x - o.x, self.y - o.y, self.z - o.z) end
function Vec3:times(k) return Vec3.new(self.x * k, self.y * k, self.z * k) end
function Vec3:dot(o) return self.x * o.x + self.y * o.y + self.z * o.z end

local Voxel = {}
Voxel.__index = Voxel

function Voxel.new(column, row) return setmetatable({ column = column, row = row }, Voxel) end
function Voxel:compareTo(other) return self.column ~= other.column and self.column - other.column or self.row - other.row end

local function isRed(node) return node and node.red end

local function rotateLeft(node)
  local top = node.right
  node.right = top.left
  top.left = node
  top.red = node.red
  node.red = true
  return top
end

local function rotateRight(node)
  local top = node.left
  node.left = top.right
  top.right = node
  top.red = node.red
  node.red = true
  return top
end

-- A red-black tree whose red links lean to the left.
local RedBlackTree = {}
RedBlackTree.__index = RedBlackTree

function RedBlackTree.new() return setmetatable({}, RedBlackTree) end

function RedBlackTree:at(key)
  local node = self.root
  while node do
    local order = key:compareTo(node.key)
    if order == 0 then return node.value end
    if order < 0 then node = node.left else node = node.right end
  end
  return nil
end

function RedBlackTree:atPut(key, value)
  self.root = self:insert(self.root, key, value)
  self.root.red = false
end

function RedBlackTree:insert(node, key, value)
  if not node then return { key = key, value = value, left = false, right = false, red = true } end
  local order = key:compareTo(node.key)
  if order < 0 then
    node.left = self:insert(node.left, key, value)
  elseif order > 0 then
    node.right = self:insert(node.right, key, value)
  else
    node.value = value
  end
  if isRed(node.right) and not isRed(node.left) then node = rotateLeft(node) end
  if isRed(node.left) and isRed(node.left.left) then node = rotateRight(node) end
  if isRed(node.left) and isRed(node.right) then
    node.red, node.left.red, node.right.red = true, false, false
  end
  return node
end

---@param action fun(value: any)
function RedBlackTree:forEach(action) self:visit(self.root, action) end

function RedBlackTree:visit(node, action)
  if not node then return end
  self:visit(node.left, action)
  action(node.value)
  self:visit(node.right, action)
end

local Aircraft = {}
Aircraft.__index = Aircraft

---@param id integer
function Aircraft.new(id)
  return setmetatable({
    id = id,
    position = Vec3.new(id * 37 % 113 + 0.5, id * 53 % 109 + 0.25, id % 4 * 1.5),
    velocity = Vec3.new((id * 7 % 11 - 5.5) / 4, (id * 5 % 13 - 6.5) / 4, 0),
  }, Aircraft)
end

function Aircraft:fly()
  local p, v = self.position:plus(self.velocity), self.velocity
  self.position = p
  if p.x < 0 or p.x > AIRSPACE then v = Vec3.new(-v.x, v.y, v.z) end
  if p.y < 0 or p.y > AIRSPACE then v = Vec3.new(v.x, -v.y, v.z) end
  self.velocity = v
end

function Aircraft:voxelsDo(action)
  local a, b, margin = self.position, self.position:plus(self.velocity), SAFE_DISTANCE / 2
  local south, north = floor((min(a.y, b.y) - margin) / VOXEL), floor((max(a.y, b.y) + margin) / VOXEL)
  local west, east = floor((min(a.x, b.x) - margin) / VOXEL), floor((max(a.x, b.x) + margin) / VOXEL)
  for column = west, east do
    for row = south, north do action(Voxel.new(column, row)) end
  end
end

function Aircraft:closestApproach(other)
  local gap, drift = other.position:minus(self.position), other.velocity:minus(self.velocity)
  local speed = drift:dot(drift)
  local time = speed == 0 and 0 or max(0, min(1, -gap:dot(drift) / speed))
  local nearest = gap:plus(drift:times(time))
  return math.sqrt(nearest:dot(nearest))
end

local fleet = Vector.new()
for id = 0, 79 do fleet:append(Aircraft.new(id)) end
local near_pairs, alarms, distances = 0, 0, 0.0
for _ = 1, tonumber(arg[1]) or 0 do
  local voxels = RedBlackTree.new()
  fleet:forEach(function(aircraft)
    aircraft:fly()
    aircraft:voxelsDo(function(voxel)
      local inside = voxels:at(voxel)
      if not inside then
        inside = Vector.new()
        voxels:atPut(voxel, inside)
      end
      inside:append(aircraft)
    end)
  end)
  voxels:forEach(function(inside)
    inside:forEach(function(one)
      inside:forEach(function(other)
        if one.id >= other.id then return end
        near_pairs = near_pairs + 1
        local distance = one:closestApproach(other)
        if distance < SAFE_DISTANCE then
          alarms = alarms + 1
          distances = distances + distance
        end
      end)
    end)
  end)
end
print(string.format("pairs %d alarms %d distances %.4f", near_pairs, alarms, distances))
