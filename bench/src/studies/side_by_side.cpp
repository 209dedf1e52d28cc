#include "studies/side_by_side.h"

#include <algorithm>
#include <future>
#include <list>
#include <thread>
#include <tuple>

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// Setting a trial up starts programs, and many of those at once would disturb the others.
constexpr Duration between_starts = 100ms;

struct Running {
    StudyCase what;
    std::future<Findings> findings;
};

Findings run_case(const StudyCase& what) {
    try {
        Findings findings = what.row->run(*what.contender, what.run);
        const Record key{{"row", what.row->name}, {"transport", what.contender->name}};
        findings.figures.insert(key.begin(), key.end());
        for (Record& moment : findings.series) {
            moment.insert(key.begin(), key.end());
        }
        return findings;
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(what.row->name + ", " + what.contender->name + ": " +
                                 error.what());
    }
}

double load_of(const std::list<Running>& running) {
    double load = 0;
    for (const Running& each : running) {
        load += each.what.row->load;
    }
    return load;
}

} // namespace

void run_side_by_side(std::vector<StudyCase> cases, double max_load,
                      const std::function<void(const StudyCase&, Findings)>& on_done) {
    allow_many_descriptors();
    std::ranges::sort(cases, {}, [](const StudyCase& what) {
        return std::tuple(-what.row->length, what.run, what.row, what.contender);
    });
    std::list<Running> running;
    while (!cases.empty() || !running.empty()) {
        const auto next = std::ranges::find_if(cases, [&](const StudyCase& what) {
            return running.empty() || load_of(running) + what.row->load <= max_load;
        });
        if (next != cases.end()) {
            running.push_back({*next, std::async(std::launch::async, run_case, *next)});
            cases.erase(next);
        }
        std::this_thread::sleep_for(between_starts);
        running.remove_if([&](Running& each) {
            const bool done = each.findings.wait_for(0s) == std::future_status::ready;
            if (done) {
                on_done(each.what, each.findings.get());
            }
            return done;
        });
    }
}

Duration estimated_length(const std::vector<StudyCase>& cases, double max_load) {
    Duration longest{};
    Duration packed{};
    for (const StudyCase& what : cases) {
        longest = std::max(longest, what.row->length);
        const double share = std::min(what.row->load / max_load, 1.0);
        packed += std::chrono::round<Duration>(what.row->length * share);
    }
    return std::max(longest, packed);
}

} // namespace taut::bench
