#include "services/reports/reasons.h"

namespace taut::detail::reasons {
namespace {

template <typename Enum, std::size_t Size>
std::string words_for(Enum value, const char* const (&words)[Size]) {
    return std::to_array(words).at(static_cast<std::size_t>(value));
}

std::string in_ms(Duration duration) {
    return std::to_string(std::chrono::round<std::chrono::milliseconds>(duration).count()) + " ms";
}

std::string note_of(const event::PacketAcked& acked) {
    return acked.declared_lost
               ? "packet " + std::to_string(acked.number) + " was only late in reaching"
               : "";
}

std::string note_of(const event::PacketRebuilt& rebuilt) {
    return "repair rebuilt packet " + std::to_string(rebuilt.number) + " from";
}

std::string note_of(const event::MessageSettled& settled) {
    return words_for(settled.outcome, {"", "a message was dropped on its way to",
                                       "no verdict came on a message to"});
}

std::string note_of(const event::PeerChanged& changed) {
    return words_for(changed.change,
                     {"connected to", "found a new life of", "timed out on", "had a goodbye from"});
}

std::string note_of(const event::SizeChanged& size) {
    return "datagrams are now up to " + std::to_string(size.max_datagram) + " B to";
}

std::string note_of(const event::ProbeEnded& probe) {
    return probe.result == ProbeResult::Failed
               ? std::string(probe.member) + " answered no probe in " + in_ms(probe.elapsed)
               : "";
}

std::string note_of(const event::Verdict& verdict) {
    return std::string(verdict.member) +
           words_for(verdict.change, {" joined: ", " changed: ", " is suspect: ", " recovered: ",
                                      " restarted: ", " is dead: ", " left: "}) +
           words_for(verdict.reason,
                     {"it said so itself", "gossip said so", "another member's table said so",
                      "a probe went unanswered, directly and through helpers",
                      "it did not answer for itself before the suspicion ran out"});
}

std::string note_of(const event::RumourHeard& heard) {
    return heard.effect == RumourEffect::Refuted ? "refuted a rumour about itself" : "";
}

std::string note_of(const event::RouteChanged& route) {
    std::string way;
    for (const std::string_view relay : route.via) {
        if (!relay.empty()) {
            way.append(way.empty() ? " through " : ", ").append(relay);
        }
    }
    return "now reaches " + std::string(route.member) + (way.empty() ? " directly" : way) + ": " +
           words_for(route.reason,
                     {"the last route fell silent", "this one loses less", "this one is quicker",
                      "a shorter one works as well", "it has moved", "it or a relay has gone"});
}

std::string note_of(const auto& /*routine*/) {
    return {};
}

} // namespace

std::string label_of(PacketKind kind, std::optional<std::uint64_t> number) {
    return words_for(kind, {"hello", "welcome", "reset", "data", "ack", "repair"}) +
           (number ? " " + std::to_string(*number) : "");
}

std::string label_of(const event::PacketSent& packet) {
    return label_of(packet.kind, packet.number) +
           (packet.replaces ? ", resending " + std::to_string(*packet.replaces) : "");
}

std::string explain(const event::PacketLost& lost, TimerTerm term, Duration waited) {
    const std::string start =
        "packet " + std::to_string(lost.number) + " counts as lost after " + in_ms(waited) + ": ";
    if (lost.cause == LossCause::LaterAck) {
        return start + "a later one was acked by";
    }
    return start + "the timeout (" +
           words_for(term, {"a fixed time", "rto_floor", "the round trip",
                            "the round trip and its variance", "with time for the next acks",
                            "the allowance for reordering", "doubled by backoff"}) +
           ") passed with no ack from";
}

std::string explain(const Event::Detail& detail) {
    return std::visit([](const auto& event) { return note_of(event); }, detail);
}

std::string explain(const MembershipEvent::Detail& detail) {
    return std::visit([](const auto& event) { return note_of(event); }, detail);
}

} // namespace taut::detail::reasons
