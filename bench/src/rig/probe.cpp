#include "rig/probe.h"

#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "results/table.h"

namespace taut::bench {

using namespace std::chrono_literals;

double Sounding::loss() const {
    return 1.0 - static_cast<double>(delays.size()) / static_cast<double>(sent);
}

Duration Sounding::delay_at(double quantile) const {
    const double last = static_cast<double>(delays.size()) - 1;
    return delays.empty() ? Duration{} : delays[static_cast<std::size_t>(quantile * last)];
}

std::optional<std::string> mismatch(const Sounding& sounding, const Impairments& impairments) {
    // Probes within one fade share their fate, so a link with fades gives fewer independent trials.
    const double loss = impairments.loss;
    double trials = static_cast<double>(sounding.sent);
    if (impairments.fade > 0ms) {
        trials = std::min(trials, 0.5 * sounding.length / impairments.fade);
    }
    const double skew_allowance = loss > 0 && loss < 1 ? 3 / trials : 0;
    const double loss_tolerance = 5 * std::sqrt(loss * (1 - loss) / trials) + skew_allowance;

    std::ostringstream text;
    if (std::abs(sounding.loss() - loss) > loss_tolerance) {
        text << "it lost " << sounding.loss() * 100 << "% where " << loss * 100 << "% was set";
        return text.str();
    }
    const Duration median = sounding.delay_at(0.5);
    const Duration tolerance = 2ms + impairments.jitter / 2 +
                               (impairments.reorder > 0.1 ? impairments.reorder_delay : 0ms);
    if (!sounding.delays.empty() && std::chrono::abs(median - impairments.delay) > tolerance) {
        text << "its median delay is " << in_ms(median) << " ms where " << in_ms(impairments.delay)
             << " ms was set; is the machine busy?";
        return text.str();
    }
    return std::nullopt;
}

Probe::Probe(const Host& from, const Host& to, Time start, Duration length, std::size_t count)
    : start_(start), length_(length), delays_(count) {
    to.enter([&] { receiver_ = bound_socket(SOCK_DGRAM, to.ipv4()); });
    from.enter([&] { sender_ = bound_socket(SOCK_DGRAM, from.ipv4()); });
    enlarge_buffers(receiver_.get());
    const sockaddr_in address = socket_address(to.ipv4(), port_of(receiver_.get()));
    checked(::connect(sender_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "connect a probe");
}

void Probe::step() {
    std::size_t number = 0;
    while (::recv(receiver_.get(), &number, sizeof number, 0) > 0) {
        if (number < sent_ && !delays_[number]) {
            delays_[number] = monotonic_now() - due(number);
        }
    }
    for (; sent_ < delays_.size() && due(sent_) <= monotonic_now(); ++sent_) {
        checked(::send(sender_.get(), &sent_, sizeof sent_, 0), "send a probe");
    }
}

std::optional<Time> Probe::next_deadline() const {
    return sent_ < delays_.size() ? std::optional(due(sent_)) : std::nullopt;
}

Time Probe::due(std::size_t number) const {
    return start_ + length_ / std::ssize(delays_) * static_cast<std::int64_t>(number);
}

Sounding Probe::sounding() const {
    Sounding sounding{.sent = sent_, .length = length_};
    for (const auto& delay : delays_) {
        if (delay) {
            sounding.delays.push_back(*delay);
        }
    }
    std::sort(sounding.delays.begin(), sounding.delays.end());
    return sounding;
}

namespace {

std::vector<Sounding> sound_links(const std::vector<LinkToCheck>& links, Duration length,
                                  std::size_t count) {
    Duration longest_flight{};
    for (const auto& [link, impairments] : links) {
        link->impair(impairments);
        longest_flight = std::max(longest_flight, impairments.delay + impairments.jitter +
                                                      impairments.reorder_delay);
    }
    Reactor reactor(latency_tick);
    std::deque<Probe> probes;
    Time start = monotonic_now() + 20ms;
    for (const LinkToCheck& entry : links) {
        reactor.add(probes.emplace_back(entry.link->a(), entry.link->b(), start, length, count));
        reactor.add(probes.emplace_back(entry.link->b(), entry.link->a(), start, length, count));
        start += length / static_cast<std::int64_t>(count * links.size());
    }
    reactor.run_until(start + length + longest_flight + 100ms);

    std::vector<Sounding> soundings;
    soundings.reserve(probes.size());
    for (const Probe& probe : probes) {
        soundings.push_back(probe.sounding());
    }
    return soundings;
}

} // namespace

std::vector<Sounding> check_links(const std::vector<LinkToCheck>& links, Duration length,
                                  std::size_t count) {
    // A wrong link fails every time; a machine that stalled once should not end a long run.
    std::optional<std::string> fault;
    for (int attempt = 0; attempt < 3; ++attempt) {
        std::vector<Sounding> soundings = sound_links(links, length, count);
        fault.reset();
        for (std::size_t i = 0; i < soundings.size() && !fault; ++i) {
            fault = mismatch(soundings[i], links[i / 2].impairments);
        }
        if (!fault) {
            return soundings;
        }
    }
    throw std::runtime_error("the link failed its self-check: " + *fault);
}

} // namespace taut::bench
