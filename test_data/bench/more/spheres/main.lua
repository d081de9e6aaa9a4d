-- Ray tracing: render an N by N picture of shiny spheres, with shadows and reflections.

local floor = math.floor

local state = 7
---@param limit integer
local function below(limit)
  state = (state * 1664525 + 1013904223) % 4294967296
  return floor(state / 65536) % limit
end

local sqrt = math.sqrt

---@alias Triple { x: number, y: number, z: number }
---@alias Ball { centre: Triple, radius: number, colour: Triple }

---@type fun(x: number, y: number, z: number): Triple
local function vector(x, y, z) return { x = x, y = y, z = z } end
local function plus(a, b) return vector(a.x + b.x, a.y + b.y, a.z + b.z) end
local function minus(a, b) return vector(a.x - b.x, a.y - b.y, a.z - b.z) end
local function times(a, factor) return vector(a.x * factor, a.y * factor, a.z * factor) end
local function dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
local function unit(a) return times(a, 1 / sqrt(dot(a, a))) end

-- How far along the ray the sphere is; negative for a miss.
---@type fun(sphere: Ball, origin: Triple, direction: Triple): number
local function distance_to(sphere, origin, direction)
  local offset = minus(sphere.centre, origin)
  local along = dot(offset, direction)
  local square = along * along - dot(offset, offset) + sphere.radius * sphere.radius
  return square < 0 and -1 or along - sqrt(square)
end

---@type fun(spheres: Ball[], point: Triple, light: Triple): boolean
local function in_shadow(spheres, point, light)
  for i = 1, #spheres do
    if distance_to(spheres[i], point, light) > 0.0001 then return true end
  end
  return false
end

---@type fun(spheres: Ball[], light: Triple, origin: Triple, direction: Triple, bounces: integer): Triple
local function trace(spheres, light, origin, direction, bounces)
  local nearest
  local reach = 1e9
  for i = 1, #spheres do
    local distance = distance_to(spheres[i], origin, direction)
    if distance > 0.0001 and distance < reach then nearest, reach = spheres[i], distance end
  end
  if not nearest then return times(vector(0.3, 0.5, 0.8), 0.6 + 0.4 * direction.y) end
  local point = plus(origin, times(direction, reach))
  local normal = unit(minus(point, nearest.centre))
  local facing = dot(normal, light)
  local lit = facing > 0 and not in_shadow(spheres, point, light)
  local colour = times(nearest.colour, lit and 0.1 + 0.6 * facing or 0.1)
  if bounces == 0 then return colour end
  local reflected = minus(direction, times(normal, 2 * dot(direction, normal)))
  return plus(colour, times(trace(spheres, light, point, reflected, bounces - 1), 0.3))
end

local size = assert(tonumber(arg[1]))
local function between(low, high) return low + (high - low) * below(1000) / 1000 end
local spheres = { { centre = vector(0, -1003, 10), radius = 1000, colour = vector(0.8, 0.8, 0.8) } }
for _ = 1, 15 do
  local centre = vector(between(-5, 5), between(-2, 4), between(8, 16))
  local colour = vector(between(0.2, 1), between(0.2, 1), between(0.2, 1))
  spheres[#spheres + 1] = { centre = centre, radius = between(0.5, 1.5), colour = colour }
end
local eye, light = vector(0, 0, 0), unit(vector(-1, 2, -1))
local brightness, hash = 0, 0
for row = 0, size - 1 do
  for column = 0, size - 1 do
    local direction = unit(vector((column + 0.5) / size - 0.5, 0.5 - (row + 0.5) / size, 1))
    local colour = trace(spheres, light, eye, direction, 3)
    local level = floor(colour.x * 255) + floor(colour.y * 255) + floor(colour.z * 255)
    brightness = brightness + level
    hash = (hash * 31 + level) % 1000003
  end
end
print(string.format("brightness %d\nhash %d", brightness, hash))
