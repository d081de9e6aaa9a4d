-- Signal processing: window N frames of a noisy tone, take each one's FFT, and follow the strongest frequency.

local SIZE = 1024
local cos_table, sin_table, window = {}, {}, {}
local noise_state = 1

local function setup()
  for i = 1, SIZE do
    local angle = 2 * math.pi * (i - 1) / SIZE
    cos_table[i] = math.cos(angle)
    sin_table[i] = math.sin(angle)
    window[i] = 0.5 - 0.5 * math.cos(angle)
  end
end

local function noise()
  noise_state = noise_state * 16807 % 2147483647
  return noise_state / 2147483647 - 0.5
end

--- Radix 2, in place.
---@param re number[]
---@param im number[]
---@param n integer
local function fft(re, im, n)
  local j = 1
  for i = 2, n do
    local m = n / 2
    while j > m do
      j = j - m
      m = m / 2
    end
    j = j + m
    if i < j then
      re[i], re[j] = re[j], re[i]
      im[i], im[j] = im[j], im[i]
    end
  end

  local half = 1
  while half < n do
    local stride = math.floor(n / (2 * half))
    for start = 1, n, 2 * half do
      for k = 0, half - 1 do
        local wr = cos_table[k * stride + 1]
        local wi = -sin_table[k * stride + 1]
        local a = start + k
        local b = a + half
        local xr = re[b] * wr - im[b] * wi
        local xi = re[b] * wi + im[b] * wr
        re[b] = re[a] - xr
        im[b] = im[a] - xi
        re[a] = re[a] + xr
        im[a] = im[a] + xi
      end
    end
    half = half * 2
  end
end

local n = SIZE
local peak_sum, level_sum = 0, 0
setup()

for frame = 0, (tonumber(arg[1]) or 0) - 1 do
  local tone = 20 + frame * 7 % 400
  local re, im = {}, {}
  for i = 1, n do
    re[i] = (sin_table[(i - 1) * tone % n + 1] + 3 * noise()) * window[i]
    im[i] = 0
  end
  fft(re, im, n)

  local peak, peak_level = 0, 0
  for i = 2, n / 2 do
    local level = math.sqrt(re[i] * re[i] + im[i] * im[i])
    if level > peak_level then
      peak_level = level
      peak = i - 1
    end
  end
  peak_sum = peak_sum + peak
  level_sum = level_sum + peak_level
end
print(string.format("peaks %d", peak_sum))
print(string.format("level %d", math.floor(level_sum)))
