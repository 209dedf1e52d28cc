#include "file/options.h"

#include <limits>

#include "common/command_line.h"

namespace taut::tools::file {
namespace {

Duration from_seconds(double seconds) {
    const std::chrono::duration<double> duration(seconds);
    return duration < Duration::max() / 2 ? std::chrono::round<Duration>(duration)
                                          : Duration::max();
}

void add_sender_flags(CLI::App& app, Options& options) {
    app.add_option("--in", options.path, "The file to send, or - for standard input")
        ->type_name("FILE")
        ->required();
    add_quantity(app, "--window", "PACKETS", "Cap on the packets in flight",
                 {"a number from 1 to 32768", 1, 32768},
                 [&](double packets) { options.window = static_cast<std::size_t>(packets); });
    add_quantity(app, "--rate", "BITS", "Cap in bits a second, such as 800k or 50M", bit_rate(),
                 [&](double bits) { options.rate = static_cast<std::uint64_t>(bits); });
}

void add_receiver_flags(CLI::App& app, Options& options) {
    app.add_option("--out", options.path, "The file to write, or - for standard output")
        ->type_name("FILE")
        ->required();
    for (const std::string flag : {"--window", "--rate"}) {
        const auto refuse = [flag](const std::string&) {
            throw CLI::ValidationError(flag, "only send_file takes this; recv_file follows it");
        };
        app.add_option_function<std::string>(flag, refuse)->group(""); // Left out of the help.
    }
}

void add_time_flags(CLI::App& app, Options& options) {
    const std::map<std::string, double> units{{"", 1}, {"s", 1}};
    add_quantity(app, "--timeout", "SECONDS", "Give up after this long a silence (default 30)",
                 {"seconds from 1 to 86400", 1, 86400, units},
                 [&](double seconds) { options.timeout = from_seconds(seconds); });
    add_quantity(app, "--wait", "SECONDS",
                 options.side == Side::Sender ? "Wait for recv_file, or inf (default 2 x timeout)"
                                              : "Wait for send_file (default inf)",
                 {"seconds above 0, or inf", 1e-9, std::numeric_limits<double>::infinity(), units},
                 [&](double seconds) { options.wait = from_seconds(seconds); });
}

} // namespace

std::variant<Options, int> parse_options(Side side, int argc, char** argv) {
    const bool sends = side == Side::Sender;
    CLI::App app(sends ? "Sends a file to recv_file over taut, and prints its SHA-256."
                       : "Receives a file from send_file over taut, and prints its SHA-256.",
                 program_name(side));
    app.footer("Either end may start first. Exit status 0 means that the receiver has the\n"
               "whole file, verified. Between machines, both ends need the same --key-file, or\n"
               "--allow-plaintext. The speed follows the link, and leaves others their share.\n\n"
               "  recv_file --bind 127.0.0.1:7001 --peer 127.0.0.1:7000 --out copy.bin\n"
               "  send_file --bind 127.0.0.1:7000 --peer 127.0.0.1:7001 --in data.bin");
    Options options{.side = side};
    app.add_option("--bind", options.bind, "This end's address; 0.0.0.0 or [::] means all")
        ->type_name("HOST:PORT")
        ->required();
    app.add_option("--peer", options.peer, "The other end's address")
        ->type_name("HOST:PORT")
        ->required();
    if (sends) {
        add_sender_flags(app, options);
    } else {
        add_receiver_flags(app, options);
    }
    add_protection_flags(app, options.protection);
    app.add_option("--peer-name", options.protection.peer_name,
                   "With --identity, accept only this member as the other end")
        ->type_name("NAME")
        ->check([](const std::string& name) { return name.empty() ? "it is empty" : ""; })
        ->needs("--identity");
    add_time_flags(app, options);

    if (const auto status = parse_command_line(app, argc, argv)) {
        return *status;
    }
    if (sends && app.count("--wait") == 0) {
        options.wait = 2 * options.timeout;
    }
    return options;
}

} // namespace taut::tools::file
