#include "engine/peer_trace.h"

namespace taut::lab {

void PeerTrace::received(std::string_view kind, std::optional<std::uint64_t> number,
                         bool duplicate) const {
    emit(EventType::Received, [&](JsonWriter& out) {
        out.field("kind", kind).field("number", number).field("duplicate", duplicate);
    });
}

void PeerTrace::rejected(std::string_view reason) const {
    emit(EventType::Rejected, [&](JsonWriter& out) { out.field("reason", reason); });
}

void PeerTrace::acked(std::uint64_t number, bool spurious, std::uint64_t in_flight) const {
    emit(EventType::Acked, [&](JsonWriter& out) {
        out.field("number", number).field("spurious", spurious).field("inFlight", in_flight);
    });
}

void PeerTrace::lost(std::uint64_t number, std::string_view cause, std::uint64_t in_flight) const {
    emit(EventType::Lost, [&](JsonWriter& out) {
        out.field("number", number).field("cause", cause).field("inFlight", in_flight);
    });
}

void PeerTrace::numbered(EventType type, std::uint64_t number) const {
    emit(type, [&](JsonWriter& out) { out.field("number", number); });
}

void PeerTrace::rtt(const event::RttSampled& rtt, Duration floor) const {
    emit(EventType::Rtt, [&](JsonWriter& out) {
        out.field("sampleMs", rtt.sample)
            .field("srttMs", rtt.srtt)
            .field("rttvarMs", rtt.rttvar)
            .field("rtoMs", rtt.rto)
            .field("floorMs", floor);
    });
}

void PeerTrace::timer(std::string_view timer, std::optional<Time> deadline,
                      std::string_view term) const {
    emit(EventType::Timer, [&](JsonWriter& out) {
        out.field("timer", timer).field("deadlineMs", deadline).field("term", term);
    });
}

void PeerTrace::timer_fired(std::string_view timer, std::string_view term) const {
    emit(EventType::TimerFired,
         [&](JsonWriter& out) { out.field("timer", timer).field("term", term); });
}

void PeerTrace::rate(const Pace& pace, Duration queue, std::string_view reason) const {
    emit(EventType::Rate, [&](JsonWriter& out) {
        out.field("rateMbps", pace.rate / 1e6)
            .field("windowBytes", pace.window)
            .field("queueMs", queue)
            .field("reason", reason);
    });
}

void PeerTrace::changed(std::string_view change) const {
    emit(EventType::Peer, [&](JsonWriter& out) { out.field("change", change); });
}

} // namespace taut::lab
