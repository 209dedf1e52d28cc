#pragma once

#include "engine/peer_trace.h"
#include "textbook/packet.h"

namespace taut::lab::textbook {

/// A window as the trace shows it. Its numbers count from 0, and do not wrap.
struct WindowView {
    std::uint64_t base = 0;
    std::optional<std::uint64_t> next; ///< Only the sender's has one.
    std::uint64_t size = 0;
    std::vector<std::uint64_t> marked;
};

/// What the sender and the receiver on one host share: the way out, and the trace.
class Wire {
public:
    Wire(Host& host, const Host& peer, const TextbookConfig& config)
        : host_(host), peer_(peer), config_(config), trace_(host, peer) {}

    Host& host() const { return host_; }
    Time now() const { return host_.world().now(); }
    const PeerTrace& trace() const { return trace_; }

    std::uint32_t wrapped(std::uint64_t count) const {
        return static_cast<std::uint32_t>(count % config_.sequence_space);
    }

    void send(const Packet& packet, PacketNote note);

    void report_arrival(const Packet& packet, std::string_view verdict) const;
    bool shows_windows() const { return host_.world().trace().may_want(EventType::Window); }
    void report_window(const WindowView& window) const;

private:
    Host& host_;
    const Host& peer_;
    const TextbookConfig& config_;
    PeerTrace trace_;
    std::vector<std::byte> bytes_;
};

} // namespace taut::lab::textbook
