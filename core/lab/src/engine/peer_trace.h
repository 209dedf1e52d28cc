#pragma once

#include "engine/world.h"
#include "taut/observer.h"

namespace taut::lab {

/// The events of one end of a connection. Every transport reports through it, so their
/// events have the same shapes.
class PeerTrace {
public:
    PeerTrace(const Host& host, const Host& peer) : host_(&host), peer_(&peer) {}

    void received(std::string_view kind, std::optional<std::uint64_t> number, bool duplicate) const;
    void rejected(std::string_view reason) const;
    void acked(std::uint64_t number, bool spurious, std::uint64_t in_flight) const;
    void lost(std::uint64_t number, std::string_view cause, std::uint64_t in_flight) const;
    void numbered(EventType type, std::uint64_t number) const;
    void rtt(const event::RttSampled& rtt, Duration floor) const;
    void timer(std::string_view timer, std::optional<Time> deadline, std::string_view term) const;
    void timer_fired(std::string_view timer, std::string_view term) const;
    void changed(std::string_view change) const;
    void rate(const Pace& pace, Duration queue, std::string_view reason) const;

    template <typename WriteFields>
    void emit(EventType type, const WriteFields& write_fields) const {
        host_->world().trace().emit(type, host_->place(), [&](JsonWriter& out) {
            write_fields(out.field("peer", peer_->name()));
        });
    }

private:
    const Host* host_;
    const Host* peer_;
};

} // namespace taut::lab
