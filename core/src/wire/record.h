#pragma once

#include <string_view>

#include "taut/member.h"
#include "wire/envelope.h"

namespace taut::membership {

using wire::Life;
using Incarnation = std::uint32_t;

/// Serial number order (RFC 1982), so there is no maximum at which a member could not refute.
constexpr bool newer(Incarnation a, Incarnation b) {
    constexpr Incarnation half = Incarnation{1} << 31;
    const Incarnation ahead = a - b;
    return ahead == half ? a > b : ahead != 0 && ahead < half;
}

/// One claim about one member. Its views point into a datagram or the member table.
struct Record {
    std::string_view name{};
    Life life = 0;
    Incarnation incarnation = 0;
    MemberState state = MemberState::Alive;
    Endpoint endpoint{};
    std::string_view metadata{}; ///< Travels only with `Alive`: a refutation brings it anew.
    std::uint32_t accuser = 0;   ///< Only with `Suspect`: see `accuser_id`.
    Life gateway = 0;            ///< This and the next are sent only with `Alive`.
    bool relays = true;
    std::string_view attachment{}; ///< Under identities, `Member::proof`.

    friend bool operator==(const Record&, const Record&) = default;
};

/// Tells accusers apart, so that a suspicion counts each once.
constexpr std::uint32_t accuser_id(Life life) {
    return static_cast<std::uint32_t>(life);
}

Record record_of(const Member& member, std::uint32_t accuser = 0);
Member member_of(const Record& record);

void write_name(wire::Writer& out, std::string_view name);
std::string_view read_name(wire::Reader& in);

std::size_t encoded_size(const Record& record);
void write_record(wire::Writer& out, const Record& record);

/// A bad record leaves `in` not `ok`.
Record read_record(wire::Reader& in);

/// The address at which we can reach what a member at `teller` calls `told`. A wildcard or a
/// loopback address means the teller's own host, and a link-local one is on the teller's link.
Endpoint localize(const Endpoint& told, const Endpoint& teller);

} // namespace taut::membership
