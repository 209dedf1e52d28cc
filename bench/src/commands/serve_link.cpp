#include "commands/serve_link.h"

#include <iostream>
#include <thread>

#include "results/summary.h"
#include "rig/probe.h"

namespace taut::bench {

using namespace std::chrono_literals;

namespace {

Link make_link(const LinkOptions& options) {
    const bool needs_tun = options.out.is_set() || options.back.is_set() || options.mtu ||
                           options.shared || options.hosts > 2;
    if (needs_tun && options.backend == "netem") {
        throw std::invalid_argument("rates, an MTU and further hosts need the tun back end");
    }
    std::vector<Host> hosts;
    for (std::size_t i = 0; i < options.hosts; ++i) {
        const char letter = static_cast<char>('a' + i);
        hosts.push_back(Host::named(options.name + '-' + letter, address_of_host(i)));
    }
    return {std::move(hosts),
            needs_tun ? Backend::Tun : choose_backend(options.backend, options.impairments),
            options.seed};
}

std::pair<Conditions, Conditions> out_and_back(const LinkOptions& options) {
    if (options.shared && (!options.out.is_set() || options.back.is_set())) {
        throw std::invalid_argument("--shared needs a --rate or a --trace, and no --back- option");
    }
    Impairments impairments = options.impairments;
    impairments.mtu = options.mtu;
    return {narrowed(impairments, options.out),
            narrowed(impairments, options.back.is_set() ? options.back : options.out)};
}

} // namespace

void serve_link(const LinkOptions& options) {
    const Impairments& set = options.impairments;
    const auto conditions = out_and_back(options);
    Link link = make_link(options);
    if (options.shared) {
        link.board()->share_one_transmitter();
    }
    Carrier carrier({link.board()}, Carrier::Traffic::Heavy);
    const std::vector<Sounding> soundings =
        check_links({{&link, set}}, set.fade > 0ms ? 3000ms : 300ms, 3000);

    std::cout << "back end: " << name_of(link.backend()) << "\neach way: " << set.loss * 100
              << "% loss"
              << (set.fade > 0ms ? " in fades of " + field(in_ms(set.fade)) + " ms" : "") << ", "
              << in_ms(set.delay) << " ± " << in_ms(set.jitter) << " ms, " << set.reorder * 100
              << "% reordering, " << set.dup * 100 << "% duplication\n";
    for (const Sounding& sounding : soundings) {
        std::cout << (&sounding == &soundings.front() ? "a to b: " : "b to a: ")
                  << figure(sounding.loss() * 100) << "% of " << sounding.sent
                  << " probes lost, median delay " << figure(in_ms(sounding.delay_at(0.5)))
                  << " ms\n";
    }
    // The probes would not fit through a narrow link, so that comes after them.
    if (link.board() != nullptr) {
        const Time origin = monotonic_now();
        link.board()->for_each_way([&](std::size_t from, std::size_t to, Way& way) {
            const auto& [impairments, capacity] = from < to ? conditions.first : conditions.second;
            way.impair(impairments, capacity, origin);
        });
    }
    if (options.shared) {
        std::cout << "one channel for all: " << describe(conditions.first) << '\n';
    } else {
        std::cout << "out: " << describe(conditions.first)
                  << "\nback: " << describe(conditions.second) << '\n';
    }
    std::cout << "ready\n" << std::flush;
    for (;;) {
        std::this_thread::sleep_for(1s);
        carrier.check();
    }
}

} // namespace taut::bench
