-- A Wireshark dissector for taut, following docs/wire-format.md and docs/wire-format-gossip.md.
-- It is one file because Wireshark loads each file in its plugin folder as a plugin.

local taut = Proto("taut", "taut reliable UDP")
taut.prefs.cluster = Pref.string("Cluster", "", "The cluster's name, which keys the checksum")
taut.prefs.ports = Pref.range("UDP ports", "7000-7009", "Decoded even if the checksum fails", 65535)

local VERSION = 1
local CHECKSUM_SIZE = 4
local FILE_TOOLS_CLUSTER = "taut-file"
local PACKET_TYPES = { [0] = "Hello", "Welcome", "Reset", "Ack", "Numbered", "Opening", "Gossip" }
local FRAME_TYPES = {
  [0] = "Padding", "Ping", "Ack", "Delivered", "Dropped", "Settled", "Messages", "Fragment",
  "Skip", "Close", "LossReport", "Repair",
}
local FIRST_EXTENSION = 0x40
local GOSSIP_KINDS = {
  [0] = "Ping", "Ack", "PingReq", "RelayAck", "Nack", "News", "Challenge", "Introduce",
}
local STATES = { [0] = "alive", "suspect", "dead", "left" }

-- Fields, each named `taut.<key>` in display filters ----------------------------------------------

local fields = {}

local function declare(kind, key, label, ...)
  fields[key] = ProtoField[kind]("taut." .. key, label, ...)
end

declare("uint8", "version", "Version", base.DEC, nil, 0xe0)
declare("bool", "protected", "Protected", 8, nil, 0x10)
declare("bool", "patient", "Patient", 8, nil, 0x08)
declare("uint8", "type", "Type", base.DEC, PACKET_TYPES, 0x07)
declare("uint32", "token", "Token", base.HEX)
declare("uint64", "number", "Packet number")
declare("uint64", "depth", "Depth")
declare("uint64", "floor", "Floor")
declare("uint64", "to_life", "To life", base.HEX)
declare("uint32", "timestamp", "Timestamp (µs)")
declare("uint32", "checksum", "Checksum", base.HEX)

declare("uint64", "intro.life", "Life", base.HEX)
declare("uint32", "intro.token", "Offered token", base.HEX)
declare("uint32", "intro.echo", "Echo (µs)")
declare("uint32", "intro.max_message", "Max message")
declare("uint32", "intro.credit", "Credit")
declare("uint16", "intro.max_datagram", "Max datagram")

declare("uint8", "frame", "Frame", base.HEX, FRAME_TYPES)
declare("uint8", "channel", "Channel")
declare("uint8", "class", "Class")
declare("uint64", "sequence", "Sequence")
declare("uint64", "below", "Below")
declare("uint64", "count", "Count")
declare("uint64", "length", "Length")
declare("bytes", "payload", "Payload")
declare("uint64", "ack.largest", "Largest")
declare("uint64", "ack.delay", "Delay (µs)")
declare("uint8", "ack.ranges", "Range count")
declare("string", "ack.range", "Range")
declare("uint64", "fragment.size", "Message size")
declare("uint64", "fragment.offset", "Offset")
declare("uint64", "loss.packets", "Packets")
declare("uint64", "loss.lost", "Lost")
declare("uint64", "loss.runs", "Runs")
declare("uint64", "repair.distance", "Distance")
declare("uint64", "repair.mask", "Mask", base.HEX)
declare("bytes", "repair.symbol", "Symbol")

declare("uint8", "gossip.kind", "Kind", base.DEC, GOSSIP_KINDS)
declare("uint64", "gossip.to", "To life", base.HEX)
declare("uint64", "gossip.from", "From life", base.HEX)
declare("uint64", "gossip.stamp", "Stamp (µs)")
declare("uint64", "gossip.echo", "Echo")
declare("uint32", "gossip.digest", "Digest", base.HEX)
declare("uint64", "gossip.target", "Target life", base.HEX)
declare("uint32", "gossip.cookie", "Cookie", base.HEX)
declare("uint8", "record.state", "State", base.DEC, STATES, 0x03)
declare("string", "record.name", "Name")
declare("uint64", "record.life", "Life", base.HEX)
declare("uint32", "record.incarnation", "Incarnation")
declare("ipv4", "record.ipv4", "Address")
declare("ipv6", "record.ipv6", "Address")
declare("uint16", "record.port", "Port")
declare("bytes", "record.metadata", "Metadata")
declare("uint32", "record.accuser", "Accuser", base.HEX)
taut.fields = fields

local malformed = ProtoExpert.new("taut.malformed", "Malformed packet",
  expert.group.MALFORMED, expert.severity.ERROR)
local bad_checksum = ProtoExpert.new("taut.bad_checksum",
  "Wrong checksum: damaged, or of a cluster other than the one in the preferences",
  expert.group.CHECKSUM, expert.severity.WARN)
taut.experts = { malformed, bad_checksum }

-- Checksum ----------------------------------------------------------------------------------------

local crc_table = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do
    crc = bit.bxor(bit.rshift(crc, 1), bit.band(crc, 1) * bit.tobit(0x82f63b78))
  end
  crc_table[byte] = crc
end

local function crc32c(text)
  local crc = -1
  for i = 1, #text do
    crc = bit.bxor(bit.rshift(crc, 8), crc_table[bit.band(bit.bxor(crc, text:byte(i)), 0xff)])
  end
  return bit.bnot(crc)
end

local function checksum_holds(tvb)
  local size = tvb:len() - CHECKSUM_SIZE
  local body, stated = tvb:raw(0, size), tvb(size):le_int()
  return crc32c(taut.prefs.cluster .. body) == stated or crc32c(FILE_TOOLS_CLUSTER .. body) == stated
end

-- Reading -----------------------------------------------------------------------------------------

local function check(condition, reason)
  if not condition then
    error(reason, 0)
  end
end

-- A cursor that adds what it reads to `tree`. Varints are UInt64, which a Lua number cannot hold.
local Reader = {}
Reader.__index = Reader

function Reader:left()
  return self.stop - self.at
end

function Reader:take(size)
  check(size <= self:left(), "a field runs past the end")
  self.at = self.at + size
  return self.tvb(self.at - size, size)
end

function Reader:since(start)
  return self.tvb(start, self.at - start)
end

function Reader:fixed(key, size)
  local range = self:take(size)
  self.tree:add_le(fields[key], range)
  return range
end

function Reader:bytes(key, size)
  if size > 0 then
    self.tree:add(fields[key], self:take(size))
  end
end

function Reader:varint(key)
  local start, value = self.at, UInt64(0)
  for shift = 0, 56, 7 do
    local byte = self:take(1):uint()
    value = value + UInt64(byte % 0x80):lshift(shift)
    if byte < 0x80 then
      check(byte > 0 or shift == 0, "a varint is not in its shortest form")
      check(value:rshift(62):tonumber() == 0, "a varint is too large")
      if key then
        self.tree:add(fields[key], self:since(start), value)
      end
      return value
    end
  end
  check(false, "a varint is too long")
end

function Reader:length(key)
  return self:varint(key or "length"):tonumber()
end

-- Runs `read` in a subtree, and titles it with the summary that `read` gives.
function Reader:group(read)
  local start, parent = self.at, self.tree
  self.tree = parent:add(self.tvb(start, 1), "(malformed)")
  local summary = read(self)
  self.tree:set_text(summary):set_len(self.at - start)
  self.tree = parent
  return summary
end

function Reader:groups_to_end(read)
  local summaries = {}
  while self:left() > 0 do
    summaries[#summaries + 1] = self:group(read)
  end
  return #summaries > 0 and ": " .. table.concat(summaries, "; ") or ""
end

local function span(first, last)
  return first == last and tostring(first) or tostring(first) .. "-" .. tostring(last)
end

-- Frames: each reader gives the text that follows the frame's name --------------------------------

local function read_lane(r, least_class)
  local range = r:take(1)
  local channel, class = math.floor(range:uint() / 3), range:uint() % 3
  r.tree:add(fields.channel, range, channel)
  r.tree:add(fields.class, range, class)
  check(channel <= 16 and class >= least_class, "no such lane for this frame")
  return string.format(" ch%d class %d ", channel, class)
end

local frames = {}

function frames.Padding(r)
  r.at = r.stop
  return ""
end

function frames.Ping()
  return ""
end
frames.Close = frames.Ping

function frames.Ack(r)
  local high, low = r:varint("ack.largest"), nil
  r:varint("ack.delay")
  local count, ranges = r:fixed("ack.ranges", 1):uint(), {}
  check(count >= 1 and count <= 128, "an ack needs 1 to 128 ranges")
  for i = 1, count do
    local start = r.at
    if low then
      local step = r:varint() + 2
      check(step <= low, "an ack range is below zero")
      high = low - step
    end
    local extent = r:varint()
    check(extent <= high, "an ack range is below zero")
    low = high - extent
    ranges[i] = span(low, high)
    r.tree:add(fields["ack.range"], r:since(start), ranges[i])
  end
  return " " .. table.concat(ranges, ",")
end

function frames.Delivered(r)
  local lane = read_lane(r, 1)
  return lane .. "below " .. tostring(r:varint("below"))
end
frames.Settled = frames.Delivered

function frames.Dropped(r)
  local lane = read_lane(r, 1)
  local first = r:varint("sequence")
  local count = r:varint("count")
  check(count:tonumber() > 0, "a count of zero")
  return lane .. "seq " .. span(first, first + count - 1)
end
frames.Skip = frames.Dropped

function frames.Messages(r)
  local lane = read_lane(r, 0)
  local first = r:varint("sequence")
  local count = 0
  repeat
    local start = r.at
    local entry = r:varint():tonumber()
    local length = math.floor(entry / 2)
    r.tree:add(fields.length, r:since(start), UInt64(length))
    r:bytes("payload", length)
    count = count + 1
  until entry % 2 == 0
  return lane .. "seq " .. span(first, first + (count - 1))
end

function frames.Fragment(r)
  local lane = read_lane(r, 0)
  local sequence = r:varint("sequence")
  local size = r:length("fragment.size")
  local offset = r:length("fragment.offset")
  local length = r:length()
  local stop = offset + length
  check(length > 0 and stop <= size, "a fragment is empty or outside its message")
  check(offset % 16 == 0 and (stop % 16 == 0 or stop == size), "a fragment is not aligned")
  r:bytes("payload", length)
  return string.format("%sseq %s, %d B at %d of %d", lane, tostring(sequence), length, offset, size)
end

function frames.LossReport(r)
  local packets = r:varint("loss.packets")
  local lost = r:varint("loss.lost")
  check(r:varint("loss.runs") <= lost and lost <= packets, "the loss counts disagree")
  return " " .. tostring(lost) .. " of " .. tostring(packets)
end

function frames.Repair(r)
  local distance = r:length("repair.distance")
  local mask = r:varint("repair.mask")
  local length = r:length()
  check(distance > 0 and mask:lower() % 2 == 1 and length >= 3, "a repair field is out of range")
  r:bytes("repair.symbol", length)
  return string.format(" from %d back, %d B", distance, length)
end

local function read_frame(r)
  local code = r:fixed("frame", 1):uint()
  if code >= FIRST_EXTENSION then
    r:bytes("payload", r:length())
    return string.format("Extension 0x%02x", code)
  end
  local name = FRAME_TYPES[code]
  check(name, "an unknown frame type")
  return name .. frames[name](r)
end

-- Gossip ------------------------------------------------------------------------------------------

local gossip = {}

function gossip.Ping(r)
  check(r:take(4):uint() == 0, "a ping's padding is not zero")
end

function gossip.Ack(r)
  r:varint("gossip.echo")
  r:fixed("gossip.digest", 4)
end

function gossip.PingReq(r)
  r:fixed("gossip.target", 8)
end

function gossip.RelayAck(r)
  r:varint("gossip.echo")
  r:fixed("gossip.target", 8)
end
gossip.Nack = gossip.RelayAck

function gossip.News() end

function gossip.Challenge(r)
  r:fixed("gossip.cookie", 4)
end
gossip.Introduce = gossip.Challenge

local function read_record(r)
  local flags = r:fixed("record.state", 1):uint()
  local name_length = r:take(1):uint()
  check(flags < 8 and name_length >= 1 and name_length <= 128, "a record has bad flags or name")
  local state, name = STATES[flags % 4], r:fixed("record.name", name_length):raw()
  r:fixed("record.life", 8)
  local incarnation = r:fixed("record.incarnation", 4):le_uint()
  if flags >= 4 then
    r:bytes("record.ipv6", 16)
  else
    r:bytes("record.ipv4", 4)
  end
  r:fixed("record.port", 2)
  if state == "alive" then
    local length = r:length()
    check(length <= 512, "metadata is too long")
    r:bytes("record.metadata", length)
  elseif state == "suspect" then
    r:fixed("record.accuser", 4)
  end
  -- A name is any bytes, and tshark prints the summary to a terminal.
  return string.format("%s %s (%d)", name:gsub("[^ -~]", "?"), state, incarnation)
end

-- Packets: each reader gives the text that follows the type's name --------------------------------

local function read_introduction(r)
  r:fixed("intro.life", 8)
  r:fixed("intro.token", 4)
  r:fixed("intro.echo", 4)
  r:fixed("intro.max_message", 4)
  r:fixed("intro.credit", 4)
  r:fixed("intro.max_datagram", 2)
  return "Introduction"
end

local packets = {}

function packets.Hello(r)
  r:group(read_introduction)
  r:fixed("to_life", 8)
  r:fixed("timestamp", 4)
  return ""
end
packets.Welcome = packets.Hello

function packets.Reset()
  return ""
end

function packets.Ack(r)
  return r:groups_to_end(read_frame)
end

function packets.Numbered(r)
  local start = r.at
  local number = r:varint("number")
  local depth = r:varint("depth")
  check(depth <= number, "the floor is below zero")
  r.tree:add(fields.floor, r:since(start), number - depth):set_generated()
  return " " .. tostring(number) .. r:groups_to_end(read_frame)
end

function packets.Opening(r)
  r:group(read_introduction)
  return packets.Numbered(r)
end

function packets.Gossip(r)
  local kind = GOSSIP_KINDS[r:fixed("gossip.kind", 1):uint()]
  check(kind, "an unknown kind of gossip")
  r:fixed("gossip.to", 8)
  r:fixed("gossip.from", 8)
  r:varint("gossip.stamp")
  gossip[kind](r)
  return " " .. kind .. r:groups_to_end(read_record)
end

local function read_packet(r, name)
  local first = r:take(1)
  for _, key in ipairs({ "version", "protected", "patient", "type" }) do
    r.tree:add(fields[key], first)
  end
  if name ~= "Gossip" then
    r:fixed("token", 4)
  end
  return packets[name](r)
end

-- The name of the packet's type, or nil if it cannot be taut's.
local function packet_type(tvb)
  if tvb:len() <= CHECKSUM_SIZE or tvb:len() < tvb:reported_len() then
    return nil
  end
  local first = tvb(0, 1):uint()
  return bit.rshift(first, 5) == VERSION and PACKET_TYPES[first % 8] or nil
end

local function dissect(tvb, pinfo, root)
  local name = packet_type(tvb)
  if not name then
    return 0
  end
  local tree, stop = root:add(taut, tvb()), tvb:len() - CHECKSUM_SIZE
  local reader = setmetatable({ tvb = tvb, at = 0, stop = stop, tree = tree }, Reader)
  local ok, summary = pcall(read_packet, reader, name)
  if not ok then
    tree:add_proto_expert_info(malformed, summary)
    summary = " [malformed: " .. summary .. "]"
  end
  local checksum = tree:add_le(fields.checksum, tvb(stop))
  if not checksum_holds(tvb) then
    checksum:add_proto_expert_info(bad_checksum)
    summary = summary .. " [wrong checksum]"
  end
  pinfo.cols.protocol = "TAUT"
  pinfo.cols.info = name .. summary
  return tvb:len()
end

-- Registration ------------------------------------------------------------------------------------

taut.dissector = dissect

taut:register_heuristic("udp", function(tvb, pinfo, root)
  return packet_type(tvb) ~= nil and checksum_holds(tvb) and dissect(tvb, pinfo, root) > 0
end)

local udp_ports = DissectorTable.get("udp.port")
udp_ports:add_for_decode_as(taut)

local function claim_ports()
  udp_ports:remove_all(taut)
  if taut.prefs.ports ~= "" then
    udp_ports:add(taut.prefs.ports, taut)
  end
end
taut.prefs_changed = claim_ports
claim_ports()
