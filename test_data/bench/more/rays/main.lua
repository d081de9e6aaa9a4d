-- Short-lived objects of Floats: trace an N by N picture of mirrored spheres.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

---@alias Vector { x: number, y: number, z: number }
---@alias Sphere { centre: Vector, radius: number }

local sqrt, abs = math.sqrt, math.abs

---@type fun(a: Vector, b: Vector): Vector
local function plus(a, b) return { x = a.x + b.x, y = a.y + b.y, z = a.z + b.z } end
---@type fun(a: Vector, b: Vector): Vector
local function minus(a, b) return { x = a.x - b.x, y = a.y - b.y, z = a.z - b.z } end
---@type fun(a: Vector, factor: number): Vector
local function times(a, factor) return { x = a.x * factor, y = a.y * factor, z = a.z * factor } end
---@type fun(a: Vector, b: Vector): number
local function dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
---@type fun(a: Vector): Vector
local function unit(a) return times(a, 1 / sqrt(dot(a, a))) end

---@type fun(sphere: Sphere, origin: Vector, direction: Vector): number
local function hit(sphere, origin, direction)
  local offset = minus(sphere.centre, origin)
  local along = dot(offset, direction)
  local square = along * along - dot(offset, offset) + sphere.radius * sphere.radius
  if square < 0 then return -1 end
  return along - sqrt(square)
end

---@type fun(spheres: Sphere[], origin: Vector, direction: Vector, depth: integer): number
local function shade(spheres, origin, direction, depth)
  local nearest, least = nil, 1000000
  for i = 1, #spheres do
    local distance = hit(spheres[i], origin, direction)
    if distance > 0.001 and distance < least then least, nearest = distance, spheres[i] end
  end
  if not nearest then return 0.5 + direction.y * 0.5 end
  local point = plus(origin, times(direction, least))
  local normal = unit(minus(point, nearest.centre))
  local light = abs(normal.y) * 0.3
  if depth == 0 then return light end
  local mirrored = minus(direction, times(normal, 2 * dot(direction, normal)))
  return light + 0.7 * shade(spheres, point, mirrored, depth - 1)
end

local spheres = {}
for i = 1, 24 do
  local centre = { x = below(13) - 6, y = below(13) - 6, z = below(9) + 10 }
  spheres[i] = { centre = centre, radius = 0.75 + below(5) * 0.25 }
end
local size, eye, hash = tonumber(arg[1]), { x = 0, y = 0, z = 0 }, 0
for pixel = 0, size * size - 1 do
  local across, down = pixel % size / size - 0.5, floor(pixel / size) / size - 0.5
  local light = shade(spheres, eye, unit({ x = across, y = down, z = 1 }), 4)
  hash = (hash * 31 + floor(light * 255)) % 1000003
end
print(string.format("hash %d", hash))
