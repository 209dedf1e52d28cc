#include "workloads/throughput.h"

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "common/program.h"
#include "rig/cores.h"
#include "workloads/ends.h"

namespace taut::bench {
namespace {

using namespace std::chrono_literals;

/// What one end did and spent within the counted window.
struct Usage {
    double messages = 0;
    double seconds = 0;
    double cpu_seconds = 0;
    double peak_kib = 0;     ///< Growth of the resident set, from before the warm-up.
    double all_messages = 0; ///< The warm-up included.
};

Usage usage_so_far(std::uint64_t messages) {
    rusage usage{};
    timespec cpu{};
    ::getrusage(RUSAGE_SELF, &usage);
    ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    return {static_cast<double>(messages), std::chrono::duration<double>(monotonic_now()).count(),
            static_cast<double>(cpu.tv_sec) + static_cast<double>(cpu.tv_nsec) / 1e9,
            static_cast<double>(usage.ru_maxrss)};
}

Usage drive(End& end, Window window, std::optional<std::size_t> core_rank,
            const std::function<std::uint64_t()>& count) {
    std::optional<OwnCore> core;
    if (core_rank) {
        core.emplace(*core_rank, OwnCore::Urgency::Ordinary);
    }
    const Usage idle = usage_so_far(0);
    Reactor reactor;
    reactor.add(end);
    reactor.run_until(window.begin);
    const Usage before = usage_so_far(count());
    reactor.run_until(window.end);
    const Usage after = usage_so_far(count());
    return {after.messages - before.messages, after.seconds - before.seconds,
            after.cpu_seconds - before.cpu_seconds, after.peak_kib - idle.peak_kib, after.messages};
}

/// Runs `work` in a process of its own, whose CPU time and memory are then that work's alone.
class Worker {
public:
    explicit Worker(const std::function<Usage()>& work) {
        std::array<int, 2> ends{};
        checked(::pipe(ends.data()), "pipe");
        reader_ = Descriptor(ends[0]);
        const Descriptor writer(ends[1]);
        ::malloc_trim(0); // Or the child would grow into freed pages that are already resident.
        process_ = checked(::fork(), "fork");
        if (process_ == 0) {
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);
            ::_exit(tools::run_program("taut_bench", [&] {
                const Usage usage = work();
                checked(::write(writer.get(), &usage, sizeof usage), "write");
                return 0;
            }));
        }
    }
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() { ::waitpid(process_, nullptr, 0); }

    Usage result() const {
        Usage usage;
        if (::read(reader_.get(), &usage, sizeof usage) != sizeof usage) {
            throw std::runtime_error("an end of the throughput run failed");
        }
        return usage;
    }

private:
    Descriptor reader_;
    pid_t process_ = 0;
};

Record run_flow(const PipePair& pipes, std::size_t size, const Link* link, const Timing& timing) {
    // Wire bytes count from the start, or messages sent earlier and held back would come free.
    const std::uint64_t wire_before = link ? link->wire_bytes() : 0;
    const Time begin = monotonic_now() + timing.warm_up;
    const Window window{begin, begin + timing.counted};
    // On a link the forwarder is a third busy thread, and the kernel places all three.
    const auto core = [&](std::size_t rank) { return link ? std::nullopt : std::optional(rank); };
    const Worker receiving([&] {
        BulkReceiver end(*pipes.b, size);
        return drive(end, window, core(1), [&] { return end.count(); });
    });
    const Worker sending([&] {
        BulkSender end(*pipes.a, size);
        return drive(end, window, core(0), [] { return 0; });
    });
    std::this_thread::sleep_for(window.end - monotonic_now());
    const auto wire = static_cast<double>(link ? link->wire_bytes() - wire_before : 0);

    const Usage receiver = receiving.result();
    const Usage sender = sending.result();
    const double rate = receiver.messages / receiver.seconds;
    const double payload = receiver.all_messages * static_cast<double>(size);
    const auto per_message = [&](double total) {
        return receiver.messages > 0 ? field(total / receiver.messages, 4) : "";
    };
    return {{"messages_per_s", field(rate)},
            {"mbit_per_s", field(rate * static_cast<double>(size) * 8 / 1e6)},
            {"sender_cpu_ns", per_message(sender.cpu_seconds * 1e9)},
            {"receiver_cpu_ns", per_message(receiver.cpu_seconds * 1e9)},
            {"sender_peak_kib", field(sender.peak_kib)},
            {"receiver_peak_kib", field(receiver.peak_kib)},
            {"wire", link && payload > 0 ? field(wire / payload, 4) : ""}};
}

Record run_on_loopback(const ThroughputRow& row, const Contender& contender, const Timing& timing) {
    const PipePair pipes = contender.make_pipes(Host::loopback(), Host::loopback(), row.size);
    establish_all({pipes.a.get(), pipes.b.get()});
    return run_flow(pipes, row.size, nullptr, timing);
}

Record run_on_link(const ThroughputRow& row, const Contender& contender, Link&& link,
                   const Timing& timing) {
    Carrier carrier({link.board()}, Carrier::Traffic::Heavy);
    check_links({{&link, *row.link}}, 120ms, 1000);
    link.impair({.delay = row.link->delay});
    const PipePair pipes = contender.make_pipes(link.a(), link.b(), row.size);
    establish_all({pipes.a.get(), pipes.b.get()});
    link.impair(*row.link);
    Record record = run_flow(pipes, row.size, &link, timing);
    carrier.check();
    return record;
}

} // namespace

Record measure_throughput(const ThroughputRow& row, const Contender& contender, Backend backend,
                          std::uint64_t seed, const Timing& timing) {
    Record record = row.link ? run_on_link(row, contender, Link(backend, seed), timing)
                             : run_on_loopback(row, contender, timing);
    record.insert({{"backend", row.link ? name_of(backend) : "loopback"},
                   {"row", row.name},
                   {"size", std::to_string(row.size)},
                   {"transport", contender.name}});
    return record;
}

} // namespace taut::bench
