-- A Wireshark dissector for taut, following docs/wire-format*.md.
-- It is one file because Wireshark loads each file in its plugin folder as a plugin.

local taut = Proto("taut", "taut reliable UDP")
taut.prefs.cluster = Pref.string("Cluster", "", "The cluster's name, which keys the checksum")
taut.prefs.ports = Pref.range("UDP ports", "7000-7009", "Decoded even if the checksum fails", 65535)

local VERSION = 2
local CHECKSUM_SIZE = 4
local FILE_TOOLS_CLUSTER = "taut-file"
local MAX_GOSSIP_SIZE = 1200
local ENVELOPES = { [0x27] = "with key", [0x28] = "in fleet" }
local KEY_ID_SIZE, NONCE_SIZE, TAG_SIZE, MARK_SIZE = 4, 24, 16, 3
local SEAL_SIZE = TAG_SIZE + 1 + MARK_SIZE
local SEALING_OVERHEAD = 1 + KEY_ID_SIZE + NONCE_SIZE + TAG_SIZE
local IPV4_MAPPED = string.rep("\0", 10) .. "\255\255"
local PACKET_TYPES = {
  [0] = "Hello", "Welcome", "Reset", "Ack", "Numbered", "Opening", "Gossip", "Part", "Relayed",
  "Routing", "Check",
}
local FRAME_TYPES = {
  [0] = "Padding", "Ping", "Ack", "Delivered", "Dropped", "Settled", "Messages", "Fragment",
  "Skip", "Close", "LossReport", "Repair", "Patience",
  [0x40] = "Clock", [0x41] = "Deadline", [0x42] = "Key",
}
local FIRST_EXTENSION = 0x40
local TIME_BITS = 52
local MAX_RELAYS, MAX_PARTS, MAX_SLOTS, MAX_TRAILS = 3, 4, 8, 4
local ROUTING_KINDS = { [0] = "Scout", "Report", "Search", "Found" }
local GOSSIP_KINDS = {
  [0] = "Ping", "Ack", "PingReq", "RelayAck", "Nack", "News", "Challenge", "Introduce",
}
local STATES = { [0] = "alive", "suspect", "dead", "left" }

-- Fields, each named `taut.<key>` in display filters ----------------------------------------------

local fields = {}

local function declare(kind, key, label, ...)
  fields[key] = ProtoField[kind]("taut." .. key, label, ...)
end

declare("uint8", "version", "Version")
declare("bool", "protected", "Protected", 8, nil, 0x20)
declare("bool", "patient", "Patient", 8, nil, 0x10)
declare("uint8", "type", "Type", base.DEC, PACKET_TYPES, 0x0f)
declare("uint32", "token", "Token", base.HEX)
declare("uint64", "number", "Packet number")
declare("uint64", "depth", "Depth")
declare("uint64", "floor", "Floor")
declare("uint64", "to_life", "To life", base.HEX)
declare("uint32", "timestamp", "Timestamp (µs)")
declare("uint32", "checksum", "Checksum", base.HEX)

declare("uint32", "sealed.key", "Key id", base.HEX)
declare("bytes", "sealed.nonce", "Nonce")
declare("bytes", "sealed.ciphertext", "Ciphertext")
declare("bytes", "sealed.tag", "Tag")
declare("uint8", "sealed.epoch", "Epoch", base.DEC, nil, 0xf0)
declare("uint8", "sealed.heard", "Epoch heard", base.DEC, nil, 0x0f)
declare("bytes", "sealed.mark", "Mark")

declare("uint64", "intro.life", "Life", base.HEX)
declare("uint32", "intro.token", "Offered token", base.HEX)
declare("uint32", "intro.echo", "Echo (µs)")
declare("uint32", "intro.max_message", "Max message")
declare("uint32", "intro.credit", "Credit")
declare("uint16", "intro.max_datagram", "Max datagram")
declare("uint64", "intro.features", "Features", base.HEX)
declare("bytes", "attachment", "Attachment")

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
declare("uint16", "ack.arrival", "Arrival (64 µs)")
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
declare("uint8", "patience", "Patience (ms)")
declare("uint64", "clock.age", "Age (µs)")
declare("uint64", "deadline.sent", "Sent (µs)")
declare("uint64", "deadline.remaining", "Remaining (µs)")
declare("uint64", "key.value", "Key")
declare("uint64", "key.order", "Order")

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
declare("bytes", "record.metadata", "Metadata")
declare("uint32", "record.accuser", "Accuser", base.HEX)
declare("uint64", "record.gateway", "Gateway life", base.HEX)
declare("bool", "record.declines", "Declines to relay", 8, nil, 0x10)
for key, label in pairs({ record = "Address", seen = "Seen at", inside = "Inside address" }) do
  declare("ipv4", key .. ".ipv4", label)
  declare("ipv6", key .. ".ipv6", label)
  declare("uint16", key .. ".port", "Port")
end
declare("uint32", "part.whole", "Checksum of the whole", base.HEX)
declare("uint8", "part.index", "Index")
declare("uint8", "part.count", "Count")

declare("uint8", "route.passed", "Relays passed")
declare("uint64", "route.origin", "Origin life", base.HEX)
declare("uint64", "route.destination", "Destination life", base.HEX)
declare("uint64", "route.via", "Relay life", base.HEX)
declare("uint8", "routing.kind", "Kind", base.DEC, ROUTING_KINDS)
declare("uint64", "routing.to", "To life", base.HEX)
declare("uint64", "routing.from", "From life", base.HEX)
declare("uint64", "routing.stamp", "Stamp (µs)")
declare("uint8", "scout.slot", "Slot")
declare("uint32", "scout.tag", "Tag", base.HEX)
declare("uint8", "scout.urgent", "Urgent")
declare("uint64", "report.round", "Round")
declare("uint8", "report.arrived", "Slots arrived", base.HEX)
declare("uint32", "report.rescued", "Rescued by copies")
declare("uint64", "search.id", "Search")
declare("uint8", "search.depth", "Depth")
declare("uint64", "search.sought", "Sought", base.HEX)
declare("uint64", "search.onward", "Onward", base.HEX)
declare("uint64", "check.nonce", "Nonce", base.HEX)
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

function Reader:nonzero(key, size, reason)
  local range = self:fixed(key, size)
  check(range:raw():find("[^\0]"), reason)
  return range
end

function Reader:bytes(key, size)
  if size > 0 then
    local range = self:take(size)
    self.tree:add(fields[key], range)
    return range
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

function Reader:length()
  return self:varint("length"):tonumber()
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

local function read_bare_address(r, key, is_ipv6)
  if is_ipv6 then
    check(r:bytes(key .. ".ipv6", 16):raw(0, 12) ~= IPV4_MAPPED, "an IPv4 address is sent as IPv6")
  else
    r:bytes(key .. ".ipv4", 4)
  end
  r:fixed(key .. ".port", 2)
end

-- Gives whether there is one.
local function read_address(r, key)
  local family = r:take(1):uint()
  check(family == 0 or family == 4 or family == 6, "an unknown address family")
  if family ~= 0 then
    read_bare_address(r, key, family == 6)
  end
  return family ~= 0
end

-- Frames: each reader gives the text that follows the frame's name --------------------------------

local function read_lane(r, least_class)
  local range = r:take(1)
  local channel, class = math.floor(range:uint() / 3), range:uint() % 3
  r.tree:add(fields.channel, range, channel)
  r.tree:add(fields.class, range, class)
  check(channel <= 20 and class >= least_class, "no such lane for this frame")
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
  r:fixed("ack.arrival", 2)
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
  local size = r:varint("fragment.size")
  local offset = r:varint("fragment.offset")
  local length = r:length()
  r:bytes("payload", length)
  local stop = offset + length
  check(length > 0 and stop <= size, "a fragment is empty or outside its message")
  check(offset:lower() % 16 == 0 and (stop:lower() % 16 == 0 or stop == size),
    "a fragment is not aligned")
  return string.format("%sseq %s, %d B at %s of %s", lane, tostring(sequence), length,
    tostring(offset), tostring(size))
end

function frames.LossReport(r)
  local packets = r:varint("loss.packets")
  local lost = r:varint("loss.lost")
  check(r:varint("loss.runs") <= lost and lost <= packets, "the loss counts disagree")
  return " " .. tostring(lost) .. " of " .. tostring(packets)
end

function frames.Repair(r)
  local distance = r:varint("repair.distance")
  local mask = r:varint("repair.mask")
  local length = r:length()
  check(distance:tonumber() > 0 and mask:lower() % 2 == 1 and length >= 3,
    "a repair field is out of range")
  r:bytes("repair.symbol", length)
  return string.format(" from %s back, %d B", tostring(distance), length)
end

function frames.Patience(r)
  return " " .. r:fixed("patience", 1):uint() .. " ms"
end

local function fits(value, bits)
  return value:rshift(bits):tonumber() == 0
end

local function checked_time(microseconds)
  check(fits(microseconds, TIME_BITS), "a time is too large")
  return tostring(microseconds) .. " µs"
end

function frames.Clock(r)
  return " " .. checked_time(r:fixed("clock.age", 8):le_uint64())
end

function frames.Deadline(r)
  checked_time(r:varint("deadline.sent"))
  return " in " .. checked_time(r:varint("deadline.remaining"))
end

function frames.Key(r)
  local start = r.at
  local low = r:varint()
  local high = r:varint()
  check(fits(low, 32) and fits(high, 32), "half of a key is too large")
  local key = high:lshift(32) + low
  r.tree:add(fields["key.value"], r:since(start), key)
  return " " .. tostring(key) .. " order " .. tostring(r:varint("key.order"))
end

local function read_extension(r, code)
  local name, length = FRAME_TYPES[code], r:length()
  if not name then
    r:bytes("payload", length)
    return string.format("Extension 0x%02x", code)
  end
  local start = r.at
  local summary = name .. frames[name](r)
  check(r.at - start == length, "a frame's fields do not fill its length")
  return summary
end

local function read_frame(r)
  local code = r:fixed("frame", 1):uint()
  if code >= FIRST_EXTENSION then
    return read_extension(r, code)
  end
  local name = FRAME_TYPES[code]
  check(name, "an unknown frame type")
  return name .. frames[name](r)
end

-- Gossip ------------------------------------------------------------------------------------------

local gossip = {}

function gossip.Ping(r, is_dial)
  check(not r:take(is_dial and 23 or 4):raw():find("[^\0]"), "a ping's padding is not zero")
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

local IS_IPV6, HAS_GATEWAY, HAS_ATTACHMENT = 0x04, 0x08, 0x20

local function read_record(r)
  local first = r:fixed("record.state", 1)
  r.tree:add(fields["record.declines"], first)
  local flags = first:uint()
  local name_length = r:take(1):uint()
  check(flags < 64 and name_length >= 1 and name_length <= 128, "a record has bad flags or name")
  local state, name = STATES[flags % 4], r:fixed("record.name", name_length):raw()
  local life = r:nonzero("record.life", 8, "a life is zero"):raw()
  r.first_record_life = r.first_record_life or life
  local incarnation = r:fixed("record.incarnation", 4):le_uint()
  read_bare_address(r, "record", bit.band(flags, IS_IPV6) ~= 0)
  if state == "alive" then
    local length = r:length()
    check(length <= 512, "metadata is too long")
    r:bytes("record.metadata", length)
  elseif state == "suspect" then
    r:fixed("record.accuser", 4)
  end
  if bit.band(flags, HAS_GATEWAY) ~= 0 then
    r:nonzero("record.gateway", 8, "a life is zero")
  end
  if bit.band(flags, HAS_ATTACHMENT) ~= 0 then
    check(r:bytes("attachment", r:length()), "an attachment is empty")
  end
  -- A name is any bytes, and tshark prints the summary to a terminal.
  return string.format("%s %s (%d)", name:gsub("[^ -~]", "?"), state, incarnation)
end

-- Routing -----------------------------------------------------------------------------------------

-- Gives the count of relays. `met` is the set of lives that none of them may be.
local function read_via(r, met)
  local count = r:take(1):uint()
  check(count <= MAX_RELAYS, "more than three relays")
  for _ = 1, count do
    local life = r:nonzero("route.via", 8, "a life is zero"):raw()
    check(not met[life], "a route has a loop")
    met[life] = true
  end
  return count
end

local function read_trail(r)
  return read_via(r, { [r:fixed("route.origin", 8):raw()] = true })
end

local function read_slot(r)
  local slot = r:fixed("scout.slot", 1):uint()
  check(slot < MAX_SLOTS, "no such slot")
  r:fixed("scout.tag", 4)
  return " slot " .. slot
end

local routing = {}

function routing.Scout(r)
  local slot, urgent = read_slot(r), r:fixed("scout.urgent", 1):uint()
  read_address(r, "inside")
  return slot .. (urgent > 0 and ", urgent" or "")
end

function routing.Report(r)
  r:varint("report.round")
  local slot = read_slot(r)
  r:fixed("report.arrived", 1)
  r:fixed("report.rescued", 4)
  return slot
end

function routing.Search(r)
  local relays = read_trail(r)
  r:varint("search.id")
  local depth = r:fixed("search.depth", 1):uint()
  check(relays <= depth and depth <= MAX_RELAYS, "a search is too deep")
  r:fixed("search.sought", 8)
  r:fixed("search.onward", 8)
  for _ = 1, MAX_TRAILS do
    if r:left() > 0 then
      read_trail(r)
    end
  end
  return string.format(" after %d of %d relays", relays, depth)
end

function routing.Found(r)
  r:varint("search.id")
  return " via " .. read_via(r, {})
end

-- Packets: each reader gives the text that follows the type's name --------------------------------

local function read_introduction(r)
  r:nonzero("intro.life", 8, "a life is zero")
  r:nonzero("intro.token", 4, "the offered token is zero")
  r:fixed("intro.echo", 4)
  r:fixed("intro.max_message", 4)
  r:fixed("intro.credit", 4)
  check(r:fixed("intro.max_datagram", 2):le_uint() >= 128, "max datagram is below 128")
  check(fits(r:varint("intro.features"), 32), "the features are too many")
  frames.Clock(r)
  r:bytes("attachment", r:length())
  return "Introduction"
end

local function read_frames(r)
  if not r.is_sealed then
    return r:groups_to_end(read_frame)
  end
  local size = r:left() - SEAL_SIZE
  r:bytes("sealed.ciphertext", size)
  r:bytes("sealed.tag", TAG_SIZE)
  r.tree:add(fields["sealed.heard"], r:fixed("sealed.epoch", 1))
  r:bytes("sealed.mark", MARK_SIZE)
  return string.format(": sealed, %d B inside", size)
end

local packets = {}

function packets.Hello(r)
  r:group(read_introduction)
  r:fixed("to_life", 8)
  r:fixed("timestamp", 4)
  return "" -- Any other bytes are ignored.
end
packets.Welcome = packets.Hello

function packets.Reset()
  return ""
end

function packets.Ack(r)
  r:varint("number")
  return read_frames(r)
end

function packets.Numbered(r)
  local start = r.at
  local number = r:varint("number")
  local depth = r:varint("depth")
  check(depth <= number, "the floor is below zero")
  r.tree:add(fields.floor, r:since(start), number - depth):set_generated()
  return " " .. tostring(number) .. read_frames(r)
end

function packets.Opening(r)
  r:group(read_introduction)
  return packets.Numbered(r)
end

function packets.Gossip(r, flagged)
  check(1 + r:left() + CHECKSUM_SIZE <= MAX_GOSSIP_SIZE, "gossip is longer than 1,200 bytes")
  local kind = GOSSIP_KINDS[r:fixed("gossip.kind", 1):uint()]
  check(kind, "an unknown kind of gossip")
  local is_dial = not r:fixed("gossip.to", 8):raw():find("[^\0]")
  check(kind == "Ping" or not is_dial, "only a ping may be for any life")
  local from = r:nonzero("gossip.from", 8, "a life is zero"):raw()
  r:varint("gossip.stamp")
  gossip[kind](r, is_dial)
  if flagged then
    check(kind == "Challenge" or kind == "News", "this kind tells no address")
    check(read_address(r, "seen"), "the address seen is missing")
  end
  check(kind ~= "Challenge" or r:left() == 0, "a challenge has records")
  local records = r:groups_to_end(read_record)
  check(kind ~= "Introduce" or r.first_record_life == from, "the sender's record is not the first")
  return " " .. kind .. records
end

function packets.Part(r)
  r:fixed("part.whole", 4)
  local index = r:fixed("part.index", 1):uint()
  local count = r:fixed("part.count", 1):uint()
  check(index < count and count <= MAX_PARTS, "no such part")
  check(r:bytes("payload", r:left()), "a part is empty")
  return string.format(" %d of %d", index + 1, count)
end

function packets.Routing(r)
  local kind = ROUTING_KINDS[r:fixed("routing.kind", 1):uint()]
  check(kind, "an unknown kind of routing packet")
  r:fixed("routing.to", 8)
  r:fixed("routing.from", 8)
  r:varint("routing.stamp")
  local summary = routing[kind](r)
  check(r:left() == 0, "bytes are left over")
  return " " .. kind .. summary
end

function packets.Check(r, flagged)
  r:fixed("token", 4)
  r:fixed("check.nonce", 8)
  check(r:left() == 0, "bytes are left over")
  return flagged and " answered" or ""
end

local function read_envelope(r)
  local kind = ENVELOPES[r:take(1):uint()]
  local key = r:bytes("sealed.key", KEY_ID_SIZE):uint()
  r:bytes("sealed.nonce", NONCE_SIZE)
  local size = r:left() - TAG_SIZE
  r:bytes("sealed.ciphertext", size)
  r:bytes("sealed.tag", TAG_SIZE)
  return string.format("Sealed %s %08x, %d B inside", kind, key, size)
end

-- A connection's sealed packet has the top bit set, over the first byte that it would have had.
local function is_sealed_packet(first)
  local type = first:bitfield(4, 4)
  return first:bitfield(0, 2) == 2 + VERSION - 1 and type >= 3 and type <= 5
end

local function version_of(first)
  return is_sealed_packet(first) and VERSION or first:bitfield(0, 2) + 1
end

local function name_of(first)
  if ENVELOPES[first:uint()] then
    return "Sealed"
  end
  return version_of(first) == VERSION and PACKET_TYPES[first:bitfield(4, 4)] or "Packet"
end

-- The highest value of the two flag bits, for the types that have no token at the front.
local HIGHEST_FLAGS = { Gossip = 1, Part = 0, Relayed = 1, Routing = 0, Check = 1 }

local function read_packet(r)
  local first = r:take(1)
  local name, flags = name_of(first), first:bitfield(2, 2)
  r.tree:add(fields.version, first, version_of(first))
  check(version_of(first) == VERSION and r.is_sealed == is_sealed_packet(first),
    "another wire version")
  r.tree:add(fields.type, first)
  check(packets[name], "an unknown packet type")
  if HIGHEST_FLAGS[name] then
    check(flags <= HIGHEST_FLAGS[name], "this type has no such flag")
  else
    r.tree:add(fields.protected, first)
    r.tree:add(fields.patient, first)
    r:fixed("token", 4)
  end
  return name .. packets[name](r, flags == 1)
end

function packets.Relayed(r, flagged)
  check(not r.is_relayed, "a relayed packet holds another")
  r.is_relayed = true
  local passed = r:fixed("route.passed", 1):uint()
  local origin = r:fixed("route.origin", 8):raw()
  local destination = r:fixed("route.destination", 8):raw()
  check(origin ~= destination, "a route has a loop")
  local relays = read_via(r, { [origin] = true, [destination] = true })
  check(relays > 0 and passed <= relays, "no such relay")
  check(r:left() > 0, "a field runs past the end")
  return string.format("%s, hop %d of %d: %s", flagged and " copy" or "", passed + 1, relays + 1,
    r:group(read_packet))
end

local function is_whole(tvb)
  return tvb:len() > CHECKSUM_SIZE and tvb:len() == tvb:reported_len()
end

local function has_our_version(tvb)
  return version_of(tvb(0, 1)) == VERSION or ENVELOPES[tvb(0, 1):uint()] ~= nil
end

local function dissect(tvb, pinfo, root)
  if not (is_whole(tvb) and (has_our_version(tvb) or checksum_holds(tvb))) then
    return 0
  end
  local name = name_of(tvb(0, 1))
  local is_sealed = is_sealed_packet(tvb(0, 1)) and not checksum_holds(tvb)
  local has_checksum = name ~= "Sealed" and not is_sealed
  local tree, stop = root:add(taut, tvb()), tvb:len() - (has_checksum and CHECKSUM_SIZE or 0)
  local reader = setmetatable({ tvb = tvb, at = 0, stop = stop, tree = tree }, Reader)
  reader.is_sealed = is_sealed
  local ok, summary = pcall(name == "Sealed" and read_envelope or read_packet, reader)
  if not ok then
    tree:add_proto_expert_info(malformed, summary)
    summary = name .. " [malformed: " .. summary .. "]"
  end
  if has_checksum then
    local checksum = tree:add_le(fields.checksum, tvb(stop))
    if not checksum_holds(tvb) then
      checksum:add_proto_expert_info(bad_checksum)
      summary = summary .. " [wrong checksum]"
    end
  end
  pinfo.cols.protocol = "TAUT"
  pinfo.cols.info = summary
  return tvb:len()
end

-- Finding taut on any port ------------------------------------------------------------------------

local first_nonces, keys_in_use, sealed_flows = {}, {}, {}

function taut.init()
  first_nonces, keys_in_use, sealed_flows = {}, {}, {}
end

-- 24 random bytes have about 23 values, and the header of another protocol far fewer.
local function looks_random(bytes)
  local seen, values = {}, 0
  for byte in bytes:gmatch(".") do
    values = values + (seen[byte] and 0 or 1)
    seen[byte] = true
  end
  return values >= 14
end

-- Only a key could prove it. But a sender repeats its key's id under a new nonce, and noise does not.
local function looks_sealed(tvb)
  if tvb:len() <= SEALING_OVERHEAD or not ENVELOPES[tvb(0, 1):uint()] then
    return false
  end
  local key, nonce = tvb:raw(1, KEY_ID_SIZE), tvb:raw(1 + KEY_ID_SIZE, NONCE_SIZE)
  if not keys_in_use[key] and looks_random(nonce) then
    first_nonces[key] = first_nonces[key] or nonce
    keys_in_use[key] = first_nonces[key] ~= nonce
  end
  return keys_in_use[key] == true
end

-- A connection's sealed packet has nothing to know it by, but envelopes went the same way before it.
local function is_recognised(tvb, pinfo)
  local flow = string.format("%s %d %s %d", tostring(pinfo.src), pinfo.src_port,
    tostring(pinfo.dst), pinfo.dst_port)
  local back = string.format("%s %d %s %d", tostring(pinfo.dst), pinfo.dst_port,
    tostring(pinfo.src), pinfo.src_port)
  if looks_sealed(tvb) then
    sealed_flows[flow], sealed_flows[back] = true, true
    return true
  end
  return sealed_flows[flow] and is_sealed_packet(tvb(0, 1)) or checksum_holds(tvb)
end

-- Registration ------------------------------------------------------------------------------------

taut.dissector = dissect

taut:register_heuristic("udp", function(tvb, pinfo, root)
  return is_whole(tvb) and has_our_version(tvb) and is_recognised(tvb, pinfo)
    and dissect(tvb, pinfo, root) > 0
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
