#include "commands/serve_link.h"

#include <iostream>
#include <thread>

#include "results/summary.h"
#include "rig/probe.h"
#include "sim/link_model.h"

namespace taut::bench {

using namespace std::chrono_literals;

void serve_link(const LinkOptions& options) {
    const Impairments& set = options.impairments;
    sim::validate(set);
    Link link(Host::named(options.name + "-a", address_a),
              Host::named(options.name + "-b", address_b), choose_backend(options.backend, set),
              options.seed);
    Carrier carrier({&link}, Carrier::Traffic::Heavy);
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
    std::cout << "ready\n" << std::flush;
    for (;;) {
        std::this_thread::sleep_for(1s);
        carrier.check();
    }
}

} // namespace taut::bench
