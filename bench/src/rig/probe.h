#pragma once

#include "rig/link.h"

namespace taut::bench {

/// What a probe found on one direction of a link.
struct Sounding {
    std::size_t sent = 0;
    Duration length{};
    std::vector<Duration> delays; ///< Of those that arrived, each counted once, sorted.

    double loss() const;
    Duration delay_at(double quantile) const;
};

/// Why `sounding` cannot have come from a link with these impairments, or nothing if it can.
std::optional<std::string> mismatch(const Sounding& sounding, const Impairments& impairments);

/// Sends bare, evenly spaced UDP datagrams one way, and times each from when it was due.
class Probe final : public Task {
public:
    Probe(const Host& from, const Host& to, Time start, Duration length, std::size_t count);

    void step() override;
    std::optional<Time> next_deadline() const override;
    int fd() const override { return receiver_.get(); }

    Sounding sounding() const;

private:
    Time due(std::size_t number) const;

    Descriptor sender_;
    Descriptor receiver_;
    Time start_;
    Duration length_;
    std::size_t sent_ = 0;
    std::vector<std::optional<Duration>> delays_;
};

struct LinkToCheck {
    Link* link;
    Impairments impairments;
};

/// Impairs the links, probes them all both ways at once, and throws unless each shows its loss and
/// delay. Gives the soundings, two a link. A `Carrier` must be running.
std::vector<Sounding> check_links(const std::vector<LinkToCheck>& links, Duration length,
                                  std::size_t count);

} // namespace taut::bench
