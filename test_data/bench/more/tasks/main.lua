-- An operating system's kernel: six tasks, whose bodies are closures, pass packets for N clock ticks.

local CLOCK, SPOOLER_A, SPOOLER_B, PRINTER_A, PRINTER_B = 1, 3, 4, 5, 6
local PAGE_SIZE = 4
local PAGE, SIGNAL = 0, 1

local Packet = {}
Packet.__index = Packet

---@param address integer
---@param kind integer
function Packet.new(link, address, kind)
  local text = {}
  for i = 1, PAGE_SIZE do text[i] = 0 end
  return setmetatable({ link = link, address = address, kind = kind, datum = 0, text = text }, Packet)
end

function Packet:appendTo(queue)
  self.link = nil
  if not queue then return self end
  local last = queue
  while last.link do last = last.link end
  last.link = self
  return queue
end

local TaskState = { waiting = true, held = false }
TaskState.__index = TaskState

function TaskState:isBlocked() return self.held or (self.waiting and not self.inbox) end

local Task = setmetatable({}, TaskState)
Task.__index = Task

---@param id integer
---@param body function
function Task.new(lower, id, inbox, body)
  return setmetatable({ waiting = true, held = false, lower = lower, id = id, inbox = inbox, body = body }, Task)
end

function Task:resume()
  local packet
  if self.waiting then
    packet = self.inbox
    self.inbox = packet.link
    self.waiting = false
  end
  return self.body(packet)
end

-- A task with a higher id has a higher priority.
local Kernel = {}
Kernel.__index = Kernel

function Kernel.new() return setmetatable({ tasks = {}, sent = 0, holds = 0 }, Kernel) end

function Kernel:spawn(inbox, body)
  self.top = Task.new(self.top, #self.tasks + 1, inbox, body)
  self.tasks[#self.tasks + 1] = self.top
  return self.top
end

function Kernel:wait()
  self.current.waiting = true
  return self.current
end

function Kernel:hold()
  self.holds = self.holds + 1
  self.current.held = true
  return self.current.lower
end

---@param id integer
function Kernel:release(id)
  local task = self.tasks[id]
  task.held = false
  return task.id > self.current.id and task or self.current
end

function Kernel:send(packet)
  local task = self.tasks[packet.address]
  self.sent = self.sent + 1
  packet.address = self.current.id
  task.inbox = packet:appendTo(task.inbox)
  return task.id > self.current.id and task or self.current
end

function Kernel:run()
  self.current = self.top
  while self.current do
    if self.current:isBlocked() then
      self.current = self.current.lower
    else
      self.current = self.current:resume()
    end
  end
end

---@param ticks number
local function clock(kernel, ticks)
  local noise = 1
  return function()
    if ticks == 0 then return kernel:hold() end
    ticks = ticks - 1
    noise = (noise * 75 + 74) % 65537
    return kernel:release(noise % 2 == 0 and PRINTER_A or PRINTER_B)
  end
end

local function writer(kernel)
  local target, letter = SPOOLER_A, 0
  return function(page)
    if not page then return kernel:wait() end
    target = target == SPOOLER_A and SPOOLER_B or SPOOLER_A
    page.address = target
    page.datum = 0
    for i = 1, PAGE_SIZE do
      letter = (letter + 1) % 26
      page.text[i] = 65 + letter
    end
    return kernel:send(page)
  end
end

local function spooler(kernel)
  local pages, signals
  return function(packet)
    if packet then
      if packet.kind == PAGE then
        pages = packet:appendTo(pages)
      else
        signals = packet:appendTo(signals)
      end
    end
    if not pages then return kernel:wait() end
    local page = pages
    if page.datum == PAGE_SIZE then
      pages = page.link
      return kernel:send(page)
    end
    if not signals then return kernel:wait() end
    local signal = signals
    signals = signal.link
    page.datum = page.datum + 1
    signal.datum = page.text[page.datum]
    return kernel:send(signal)
  end
end

---@param output fun(code: integer)
local function printer(kernel, output)
  local busy
  return function(signal)
    if signal then
      busy = signal
      output(signal.datum)
      return kernel:hold()
    end
    if not busy then return kernel:wait() end
    local finished = busy
    busy = nil
    return kernel:send(finished)
  end
end

local function packets(count, address, kind)
  if count == 0 then return nil end
  return Packet.new(packets(count - 1, address, kind), address, kind)
end

local kernel = Kernel.new()
local printed = 0
local function output(code) printed = (printed * 31 + code) % 1000003 end
kernel:spawn(nil, clock(kernel, tonumber(arg[1]) or 0)).waiting = false
kernel:spawn(packets(2, CLOCK, PAGE), writer(kernel))
kernel:spawn(packets(3, PRINTER_A, SIGNAL), spooler(kernel))
kernel:spawn(packets(3, PRINTER_B, SIGNAL), spooler(kernel))
kernel:spawn(nil, printer(kernel, output))
kernel:spawn(nil, printer(kernel, output))
kernel:run()
print(string.format("sent %d holds %d printed %d", kernel.sent, kernel.holds, printed))
