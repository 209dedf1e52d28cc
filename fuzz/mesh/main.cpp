// Runs whole meshes under faults, one for each seed, and checks every guarantee throughout.

#include <unistd.h>

#include <charconv>
#include <csignal>
#include <iomanip>

#include "drills.h"
#include "faults.h"
#include "recovery.h"

namespace taut::mesh {
namespace {

constexpr Duration least_run = 30s;
constexpr std::string_view drill_flag = "--drill=";

constexpr std::string_view usage = R"(usage: mesh_sim SEED [--verbose | --datagrams]
       mesh_sim FIRST LAST [--allow-unmet]

  SEED         replays one run; --verbose tells its story, and --datagrams adds each datagram
  FIRST LAST   runs these seeds, counts what they met, and fails if a count is zero,
               unless --allow-unmet says that the range is too short for that
  --key, --identities   with either: seals the mesh in that way
  --drill=NAME with either: ends with hole, restart, leave, overload, move, isolation, detour,
               calm or reordering, and nothing is counted
  --topics     with either: the traffic is topics and requests, and nothing is counted
)";

struct Options {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    bool allow_unmet = false;
    bool topics = false;
    std::string_view drill;
    Seal seal = Seal::None;
    Verbosity verbosity = Verbosity::Quiet;
};

std::optional<std::uint64_t> read_seed(std::string_view text) {
    std::uint64_t seed = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), seed);
    return error == std::errc() && end == text.end() ? std::optional(seed) : std::nullopt;
}

std::optional<Options> read_options(const std::vector<std::string_view>& arguments) {
    Options options;
    std::vector<std::uint64_t> seeds;
    for (const std::string_view argument : arguments) {
        if (argument == "--verbose") {
            options.verbosity = Verbosity::Story;
        } else if (argument == "--datagrams") {
            options.verbosity = Verbosity::Datagrams;
        } else if (argument == "--key" || argument == "--identities") {
            options.seal = argument == "--key" ? Seal::SharedKey : Seal::Identities;
            if (!seed_keys(0)) {
                std::cerr << "mesh_sim: this build has no libsodium\n";
                return std::nullopt;
            }
        } else if (argument == "--topics") {
            options.topics = true;
        } else if (argument.starts_with(drill_flag) &&
                   std::ranges::count(drill_names, argument.substr(drill_flag.size())) > 0) {
            options.drill = argument.substr(drill_flag.size());
        } else if (argument == "--allow-unmet") {
            options.allow_unmet = true;
        } else if (const auto seed = read_seed(argument)) {
            seeds.push_back(*seed);
        } else {
            std::cerr << "mesh_sim: neither a seed nor a flag: " << argument << '\n';
            return std::nullopt;
        }
    }
    if (seeds.empty() || seeds.size() > 2 || seeds.front() > seeds.back()) {
        std::cerr << "mesh_sim: give one seed, or the first and the last of a range\n";
        return std::nullopt;
    }
    options.first = seeds.front();
    options.last = seeds.back();
    return options;
}

/// Kept ready for a signal handler, so that an assertion or a crash names its seed too.
std::string replay_line;

void print_replay_and_die(int signal) {
    [[maybe_unused]] const auto written =
        write(STDOUT_FILENO, replay_line.data(), replay_line.size());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void run_seed(World& world, std::string_view drill) {
    Cluster cluster(world);
    const Faults faults(cluster);
    cluster.run_until(world.plan.heal_at);
    if (world.uses_topics) {
        return await_roll_call(cluster);
    }
    await_recovery(cluster);
    run_drills(cluster, drill);
    await_rest(cluster);
    cluster.run_until(std::max(world.now(), least_run));
}

/// False if something was never met.
bool print_tally(const Tally& tally) {
    for (std::size_t i = 0; i < tally.size(); ++i) {
        std::cout << std::setw(12) << tally[i] << "  " << tally_names[i]
                  << (tally[i] == 0 ? "  NEVER MET\n" : "\n");
    }
    return std::ranges::count(tally, 0) == 0;
}

std::string flags_of(const Options& options) {
    std::string flags = options.topics ? " --topics" : "";
    if (options.seal != Seal::None) {
        flags += options.seal == Seal::SharedKey ? " --key" : " --identities";
    }
    if (!options.drill.empty()) {
        flags.append(" ").append(drill_flag).append(options.drill);
    }
    return flags;
}

bool run_seeds(const std::string& program, const Options& options) {
    Tally tally{};
    std::uint64_t runs = 0;
    std::uint64_t failures = 0;
    std::uint64_t datagrams = 0;
    std::chrono::milliseconds simulated{};
    for (; runs <= options.last - options.first; ++runs) {
        const std::uint64_t seed = options.first + runs;
        replay_line = "  replay: " + program + " " + std::to_string(seed) + flags_of(options) +
                      " --verbose\n";
        World world(seed, tally, options.verbosity);
        world.seal = options.seal;
        world.uses_topics = options.topics;
        if (options.seal != Seal::None) {
            seed_keys(seed);
        }
        run_seed(world, options.drill);
        datagrams += world.net.stats().datagrams;
        simulated += std::chrono::floor<std::chrono::milliseconds>(world.now());
        if (world.failure) {
            ++failures;
            std::cout << "seed " << seed << " failed [" << world.failure->check << "] at "
                      << world.failure->detail << '\n'
                      << replay_line << std::flush;
        }
    }
    const bool counts = runs > 1 && !options.topics && options.drill.empty();
    const bool met_all = !counts || print_tally(tally) || options.allow_unmet;
    std::cout << runs << " seeds, " << simulated / 1s << " simulated seconds, " << datagrams
              << " datagrams, " << failures << " failed\n";
    return failures == 0 && met_all;
}

} // namespace
} // namespace taut::mesh

int main(int argc, char** argv) {
    using namespace taut::mesh;
    const std::optional<Options> options = read_options({argv + 1, argv + argc});
    if (!options) {
        std::cerr << usage;
        return 2;
    }
    std::signal(SIGABRT, print_replay_and_die);
    std::signal(SIGSEGV, print_replay_and_die);
    return run_seeds(argv[0], *options) ? 0 : 1;
}
