#pragma once

#include "taut/transport.h"

namespace taut::bounds {

/// Counts what is asked of another transport, and lets a test fill it or set its clock.
class WatchedTransport final : public UdpTransport {
public:
    explicit WatchedTransport(UdpTransport& inner, std::optional<Time> start = std::nullopt)
        : time(start), inner_(inner) {}

    std::size_t send(std::span<const Datagram> batch) override {
        const std::size_t count = full ? 0 : inner_.send(batch);
        sent += count;
        return count;
    }

    std::size_t recv(std::span<Datagram> batch) override {
        const std::size_t count = inner_.recv(batch);
        received += count;
        return count;
    }

    Time now() const override {
        ++clock_readings;
        return time ? *time : inner_.now();
    }

    std::uint64_t random() override { return inner_.random(); }
    std::size_t max_datagram() const override { return inner_.max_datagram(); }
    Endpoint local_endpoint() const override { return inner_.local_endpoint(); }

    bool full = false;
    std::optional<Time> time;

    std::size_t sent = 0;
    std::size_t received = 0;
    mutable std::size_t clock_readings = 0;

private:
    UdpTransport& inner_;
};

} // namespace taut::bounds
