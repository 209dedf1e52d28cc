#include "file/protocol.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

namespace taut::tools::file {
namespace {

/// In the order of `Note`.
enum class Kind : std::uint8_t { Offer, Accept, Data, Written, End, Done, Failed, Heartbeat };

constexpr std::uint64_t version = 1;
constexpr std::uint64_t unknown_size = std::numeric_limits<std::uint64_t>::max();
constexpr std::size_t longest_reason = 1000;

void put(Bytes& out, std::uint64_t number) {
    for (int shift = 0; shift < 64; shift += 8) {
        out.push_back(static_cast<std::byte>(number >> shift));
    }
}

void put(Bytes& out, ByteSpan bytes) {
    out.insert(out.end(), bytes.begin(), bytes.end());
}

ByteSpan take(ByteSpan& in, std::size_t size) {
    if (in.size() < size) {
        throw std::runtime_error("a message of the transfer was cut short");
    }
    const ByteSpan front = in.first(size);
    in = in.subspan(size);
    return front;
}

std::uint64_t take_number(ByteSpan& in) {
    std::uint64_t number = 0;
    int shift = 0;
    for (const std::byte byte : take(in, sizeof number)) {
        number |= std::to_integer<std::uint64_t>(byte) << shift;
        shift += 8;
    }
    return number;
}

Offer take_offer(ByteSpan in) {
    if (const std::uint64_t offered = take_number(in); offered != version) {
        throw std::runtime_error("send_file speaks version " + std::to_string(offered) +
                                 " of the transfer protocol, and recv_file version " +
                                 std::to_string(version));
    }
    const std::uint64_t lead = take_number(in);
    const std::uint64_t size = take_number(in);
    return {lead, size == unknown_size ? std::nullopt : std::optional(size)};
}

End take_end(ByteSpan in) {
    End end;
    std::memcpy(end.digest.data(), take(in, end.digest.size()).data(), end.digest.size());
    return end;
}

} // namespace

Bytes encode(const Note& note) {
    Bytes out{static_cast<std::byte>(note.index())};
    if (const auto* offer = std::get_if<Offer>(&note)) {
        put(out, version);
        put(out, offer->lead);
        put(out, offer->size.value_or(unknown_size));
    } else if (const auto* data = std::get_if<Data>(&note)) {
        put(out, data->bytes);
    } else if (const auto* written = std::get_if<Written>(&note)) {
        put(out, written->total);
    } else if (const auto* end = std::get_if<End>(&note)) {
        put(out, std::as_bytes(std::span(end->digest)));
    } else if (const auto* failed = std::get_if<Failed>(&note)) {
        const auto reason = std::string_view(failed->reason).substr(0, longest_reason);
        put(out, std::as_bytes(std::span(reason)));
    }
    return out;
}

Note decode(ByteSpan bytes) {
    switch (static_cast<Kind>(take(bytes, 1).front())) {
    case Kind::Offer:
        return take_offer(bytes);
    case Kind::Accept:
        return Accept{};
    case Kind::Data:
        return Data{bytes};
    case Kind::Written:
        return Written{take_number(bytes)};
    case Kind::End:
        return take_end(bytes);
    case Kind::Done:
        return Done{};
    case Kind::Failed:
        return Failed{
            {reinterpret_cast<const char*>(bytes.data()), std::min(bytes.size(), longest_reason)}};
    case Kind::Heartbeat:
        return Heartbeat{};
    }
    throw std::runtime_error("a message of the transfer is of an unknown kind");
}

} // namespace taut::tools::file
