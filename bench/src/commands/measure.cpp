#include "commands/measure.h"

#include <fnmatch.h>

#include <algorithm>
#include <iostream>

#include "commands/logbook.h"
#include "common/text.h"
#include "results/study_tables.h"
#include "results/summary.h"
#include "studies/side_by_side.h"
#include "workloads/batches.h"
#include "workloads/throughput.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

constexpr Timing full_latency_timing{3s, 17s, 2500ms};

/// Latency is timed more finely than anything in a study, so it bears less load.
constexpr int latency_load = 30'000;
constexpr int study_load = 60'000;

/// A step of the run, after which results are saved.
struct Job {
    std::string label;
    Duration estimate;
    std::function<void()> work;
};

bool matches_pattern(const std::string& pattern, const std::string& name) {
    return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool is_selected(const std::vector<std::string>& patterns, const std::string& name) {
    return patterns.empty() || std::any_of(patterns.begin(), patterns.end(), [&](const auto& each) {
               return matches_pattern(each, name);
           });
}

template <typename Named>
void append_names(std::vector<std::string>& names, const std::vector<Named>& things) {
    for (const Named& thing : things) {
        if (std::ranges::count(names, thing.name) == 0) {
            names.push_back(thing.name);
        }
    }
}

void check_patterns(const std::string& flag, const std::vector<std::string>& patterns,
                    const std::vector<std::string>& names) {
    for (const std::string& pattern : patterns) {
        if (std::none_of(names.begin(), names.end(),
                         [&](const auto& name) { return matches_pattern(pattern, name); })) {
            std::string message = flag;
            message.append(": nothing matches '").append(pattern).append("'; the names are");
            for (const std::string& name : names) {
                message += " " + name;
            }
            throw std::invalid_argument(message);
        }
    }
}

std::string describe(const Timing& timing) {
    std::string text = tools::format_seconds(timing.counted) + " counted after " +
                       tools::format_seconds(timing.warm_up) + " of warm-up";
    if (timing.drain > 0s) {
        text += ", and " + tools::format_seconds(timing.drain) + " to drain";
    }
    return text;
}

/// Turns options into jobs, leaving out what the logbooks already have.
class Campaign {
public:
    explicit Campaign(const MeasureOptions& options);

    void run();

private:
    void plan_simnet();
    void plan_latency();
    void plan_throughput(bool loopback_only);
    void plan_study(const Study& study);
    void add_latency_job(std::vector<LatencyCase> cases, int run, Logbook& book, Logbook& rig);

    template <typename Row>
    std::vector<const Contender*> pending(const Row& row, const Logbook& book, int run);
    bool is_available(const Contender& contender);
    Timing timing(Timing full, Timing quick) const;
    Timing latency_timing() const { return timing(full_latency_timing, {2s, 5s, 1s}); }
    Backend backend() const;

    const MeasureOptions& options_;
    int runs_;
    bool selected_any_ = false;
    std::map<std::string, bool> available_;
    std::deque<Logbook> books_;
    std::vector<Job> jobs_;
    std::vector<std::function<std::string()>> summaries_;
};

Campaign::Campaign(const MeasureOptions& options)
    : options_(options), runs_(options.runs.value_or(options.quick ? 1 : 3)) {
    for (const Part part : options.parts) {
        if (part == Part::Simnet) {
            plan_simnet();
        } else if (part == Part::Latency) {
            plan_latency();
        } else if (part == Part::Links || part == Part::Routes) {
            plan_study(part == Part::Links ? link_study() : route_study());
        } else if (part == Part::Messaging) {
            plan_study(messaging_latency_study());
            plan_study(messaging_throughput_study());
        } else {
            plan_throughput(part == Part::Loopback);
        }
    }
    if (!selected_any_) {
        throw std::invalid_argument("this command runs none of those transports on those rows");
    }
}

void Campaign::run() {
    Duration left{};
    for (const Job& job : jobs_) {
        left += job.estimate;
    }
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
        std::cerr << '[' << i + 1 << '/' << jobs_.size() << ", " << tools::format_clock(left)
                  << " left] " << jobs_[i].label << '\n';
        jobs_[i].work();
        left -= jobs_[i].estimate;
    }
    for (const auto& summary : summaries_) {
        std::cout << '\n' << summary();
    }
}

void Campaign::plan_simnet() {
    const Timing length = timing(full_latency_timing, full_latency_timing);
    Logbook& book = books_.emplace_back(options_, "simnet", latency_table(), describe(length));
    for (int run = 1; run <= runs_; ++run) {
        std::vector<LatencyCase> cases;
        for (const LatencyRow& row : latency_rows()) {
            LatencyRow simulable = row;
            std::erase_if(simulable.transports, [](const std::string& name) {
                return !std::holds_alternative<TautSettings>(contender_named(name).settings);
            });
            for (const Contender* contender : pending(simulable, book, run)) {
                cases.push_back({&row, contender});
            }
        }
        jobs_.push_back({"SimNet, run " + std::to_string(run),
                         length.total() * std::ssize(cases) / 400, [cases, run, length, &book] {
                             std::vector<Record> records;
                             records.reserve(cases.size());
                             for (const LatencyCase& what : cases) {
                                 records.push_back(simulate_latency(what, run, length));
                             }
                             book.add(records, run);
                         }});
    }
    summaries_.emplace_back(
        [&book] { return latency_details(book.table()) + '\n' + latency_targets(book.table()); });
}

void Campaign::plan_latency() {
    const std::string method = describe(latency_timing()) + "; back end " + name_of(backend());
    Logbook& book = books_.emplace_back(options_, "latency", latency_table(), method);
    Logbook& rig = books_.emplace_back(options_, "rig", rig_table(), method);
    for (int run = 1; run <= runs_; ++run) {
        std::vector<Batch> rows;
        for (const LatencyRow& row : latency_rows()) {
            Batch& cases = rows.emplace_back();
            for (const Contender* contender : pending(row, book, run)) {
                cases.push_back({&row, contender});
            }
        }
        for (const Batch& batch : pack_batches(rows, options_.load.value_or(latency_load))) {
            add_latency_job(batch, run, book, rig);
        }
    }
    summaries_.emplace_back([&] {
        return latency_details(book.table()) + '\n' + latency_targets(book.table()) + '\n' +
               rig_summary(rig.table());
    });
}

void Campaign::add_latency_job(std::vector<LatencyCase> cases, int run, Logbook& book,
                               Logbook& rig) {
    std::string rows = cases[0].row->name;
    for (std::size_t i = 1; i < cases.size(); ++i) {
        rows += cases[i].row == cases[i - 1].row ? "" : " " + cases[i].row->name;
    }
    const Timing length = latency_timing();
    jobs_.push_back({"latency, run " + std::to_string(run) + ": " + rows, length.total() + 2s,
                     [this, cases = std::move(cases), run, rows, length, &book, &rig] {
                         LatencyResults results = measure_latency(cases, backend(), run, length);
                         if (std::stod(results.rig.at("added_p99_ms")) > 1) {
                             std::cerr << "warning: the rig added " << results.rig["added_p99_ms"]
                                       << " ms at p99; quiet the machine or lower --load\n";
                         }
                         results.rig["rows"] = rows;
                         book.add(results.records, run);
                         rig.add({results.rig}, run);
                     }});
}

void Campaign::plan_throughput(bool loopback_only) {
    const Timing on_loopback = timing({200ms, 1s}, {200ms, 500ms});
    const Timing on_link = timing({1500ms, 2s}, {1s, 1s});
    Logbook& book =
        books_.emplace_back(options_, "throughput", throughput_table(),
                            "loopback: " + describe(on_loopback) + "; link: " + describe(on_link));
    for (int run = 1; run <= runs_; ++run) {
        for (const ThroughputRow& row : throughput_rows()) {
            if (row.link && loopback_only) {
                continue;
            }
            for (const Contender* contender : pending(row, book, run)) {
                const Timing length = row.link ? on_link : on_loopback;
                const Backend chosen = row.link ? backend() : Backend::Tun;
                jobs_.push_back(
                    {"throughput, run " + std::to_string(run) + ": " + row.name + " " +
                         contender->name,
                     length.total() + (row.link ? 350ms : 0ms), [=, &row, &book] {
                         book.add({measure_throughput(row, *contender, chosen, run, length)}, run);
                     }});
            }
        }
    }
    summaries_.emplace_back([&book] {
        return throughput_details(book.table()) + '\n' + throughput_targets(book.table());
    });
}

void Campaign::plan_study(const Study& study) {
    const std::string method =
        &study == &messaging_throughput_study() ? "loopback" : "back end tun";
    Logbook& book = books_.emplace_back(options_, study.name, study.table(), method);
    Logbook* series = nullptr;
    if (std::ranges::any_of(study.rows, &StudyRow::plotted)) {
        series = &books_.emplace_back(options_, study.name + "-series", series_table(), method);
    }
    std::vector<StudyCase> cases;
    for (int run = 1; run <= runs_; ++run) {
        for (const StudyRow& row : study.rows) {
            for (const Contender* contender : pending(row, book, run)) {
                cases.push_back({&row, contender, run});
            }
        }
    }
    const auto keep = [this, &book, series](const StudyCase& what, Findings findings) {
        for (const std::string& column : book.table().columns) {
            findings.figures.try_emplace(column);
        }
        book.add({findings.figures}, what.run);
        if (series != nullptr && (options_.series || (what.row->plotted && what.run == 1))) {
            series->add(findings.series, what.run);
        }
    };
    const int load = options_.load.value_or(study_load);
    jobs_.push_back({study.name + ": " + std::to_string(cases.size()) + " trials, side by side",
                     estimated_length(cases, load), [=] { run_side_by_side(cases, load, keep); }});
    summaries_.emplace_back([&] {
        return study_overview(study, book.table()) + '\n' + study_targets(study, book.table());
    });
}

template <typename Row>
std::vector<const Contender*> Campaign::pending(const Row& row, const Logbook& book, int run) {
    std::vector<const Contender*> contenders;
    for (const std::string& name : row.transports) {
        if (is_selected(options_.rows, row.name) && is_selected(options_.transports, name) &&
            is_available(contender_named(name))) {
            selected_any_ = true;
            if (!book.has(row.key(), name, run)) {
                contenders.push_back(&contender_named(name));
            }
        }
    }
    return contenders;
}

bool Campaign::is_available(const Contender& contender) {
    const auto [entry, is_new] = available_.emplace(contender.name, true);
    if (const auto obstacle = is_new ? contender.obstacle() : std::nullopt) {
        std::cerr << "skipping " << contender.name << ": " << *obstacle << '\n';
        entry->second = false;
    }
    return entry->second;
}

Timing Campaign::timing(Timing full, Timing quick) const {
    Timing chosen = options_.quick ? quick : full;
    if (options_.seconds) {
        chosen.counted = std::chrono::round<Duration>(*options_.seconds * 1s);
    }
    return chosen;
}

Backend Campaign::backend() const {
    return choose_backend(options_.backend, {});
}

} // namespace

void measure(const MeasureOptions& options) {
    std::vector<std::string> rows;
    std::vector<std::string> transports;
    append_names(rows, latency_rows());
    append_names(rows, throughput_rows());
    for (const Study* study : all_studies()) {
        append_names(rows, study->rows);
    }
    append_names(transports, all_contenders());
    check_patterns("--rows", options.rows, rows);
    check_patterns("--transports", options.transports, transports);
    Campaign(options).run();
}

} // namespace taut::bench
