#include "visit_commands.h"

#include <array>

#include "common/program.h"
#include "common/text.h"
#include "descriptor.h"
#include "visitor.h"

namespace taut::tools {
namespace {

using namespace std::chrono_literals;

/// Failed, NoService, NotRun and Unknown follow it in turn.
constexpr int exit_before_first_failure = 2;

/// Enough to be refused as too long, and no more.
std::string read_request() {
    std::string bytes(std::size_t{1} << 20, '\0');
    std::size_t size = 0;
    while (const auto count =
               detail::checked(read(STDIN_FILENO, bytes.data() + size, bytes.size() - size),
                               "cannot read standard input")) {
        size += static_cast<std::size_t>(count);
    }
    bytes.resize(size);
    return bytes;
}

void print_reply(Visitor& visitor, const Reply& reply) {
    constexpr std::array prefixes{"", "failed: ", "", "not run: ", "it may have run: "};
    if (reply.status != RequestStatus::Replied) {
        visitor.plain_printer.problem(prefixes.at(static_cast<std::size_t>(reply.status)) +
                                      std::string(reply.error));
        return;
    }
    const std::string text(reinterpret_cast<const char*>(reply.payload.data()),
                           reply.payload.size());
    visitor.streams.out().write(isatty(STDOUT_FILENO) == 1 ? printable(text) + '\n' : text,
                                Outlet::Worth::Owed);
}

} // namespace

int run_subscribe(const VisitOptions& options) {
    Visitor visitor(options.node);
    std::uint64_t printed = 0;
    Subscription subscription;
    subscription = visitor.node.subscribe(
        options.topic, [&](const Member& from, std::string_view topic, const Message& message) {
            visitor.printer.publication(from, topic, message);
            if (++printed == options.count) {
                subscription.cancel();
            }
        });
    visitor.join();
    const bool complete = visitor.run_until([&] { return printed == options.count; });
    return visitor.finish(complete || !options.count ? 0 : exit_failure);
}

int run_request(const VisitOptions& options) {
    if (!is_topic(options.topic)) {
        throw std::invalid_argument("the name of a service is up to 255 bytes, such as arm/move, "
                                    "with no '*' and no empty segment");
    }
    const std::string payload = options.text == "-" ? read_request() : options.text.value_or("");
    Visitor visitor(options.node);
    visitor.join();
    std::optional<RequestStatus> status;
    const RequestId request =
        visitor.node.request(options.member, options.topic, std::as_bytes(std::span(payload)),
                             options.timeout, [&](const Reply& reply) {
                                 status = reply.status;
                                 print_reply(visitor, reply);
                             });
    visitor.run_until([&] { return status.has_value(); });
    visitor.node.cancel(request);
    const int trouble = visitor.finish(0);
    if (status == RequestStatus::Replied) {
        return trouble;
    }
    return exit_before_first_failure + static_cast<int>(status.value_or(RequestStatus::Unknown));
}

} // namespace taut::tools
