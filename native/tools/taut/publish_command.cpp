#include <map>

#include "common/program.h"
#include "descriptor.h"
#include "line_splitter.h"
#include "visit_commands.h"
#include "visitor.h"

namespace taut::tools {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longest_line = (std::size_t{1} << 20) - messaging_overhead;

/// A quarter of a topic's queue, so that with the longest line on top no subscriber refuses.
constexpr std::size_t most_unsettled = std::size_t{256} << 10;

/// Members hear of a newcomer by gossip, and so do not all subscribe at once.
constexpr Duration wait_for_more_subscribers = 500ms;

/// Publishes lines as fast as the slowest subscriber takes them, and counts those that it missed.
class LinePublisher {
public:
    LinePublisher(Visitor& visitor, const VisitOptions& options)
        : visitor_(visitor), options_(options) {
        visitor.node.on_published([this](MessageId id, const Member& member, Outcome outcome) {
            on_outcome(id, member, outcome);
        });
    }

    /// False if it was stopped.
    bool publish(std::string_view line) {
        if (!visitor_.run_until([this] { return unsettled_bytes_ < most_unsettled; })) {
            return false;
        }
        const auto cls = static_cast<Class>(options_.cls);
        const PublishResult result = visitor_.node.publish(
            options_.topic, cls, std::as_bytes(std::span(line)), options_.send);
        for (const Refused& refused : result.refused) {
            ++missed_[refused.member];
        }
        unheard_ += result.accepted == 0 && result.refused.empty() ? 1 : 0;
        if (cls != Class::Unreliable && result.accepted > 0) {
            unsettled_[result.id] = {result.accepted, line.size() + 64};
            unsettled_bytes_ += line.size() + 64;
        }
        return true;
    }

    /// Whether everything has its outcome.
    bool settle() {
        return visitor_.run_until([this] { return unsettled_.empty(); });
    }

    /// Says whether anything went wrong.
    bool report() const {
        for (const auto& [member, count] : missed_) {
            visitor_.plain_printer.problem(member + " may have missed " + std::to_string(count));
        }
        const bool went_unheard = unheard_ > 0 && options_.subscribers > 0 && !options_.send.retain;
        if (went_unheard) {
            visitor_.plain_printer.problem(std::to_string(unheard_) + " went to nobody");
        }
        return went_unheard || !missed_.empty();
    }

private:
    struct Unsettled {
        std::size_t members = 0;
        std::size_t bytes = 0;
    };

    void on_outcome(MessageId id, const Member& member, Outcome outcome) {
        const bool may_drop = options_.send.ttl || options_.send.key;
        if (outcome == Outcome::Unknown || (outcome == Outcome::Dropped && !may_drop)) {
            ++missed_[member.name];
        }
        if (Unsettled& message = unsettled_.at(id); --message.members == 0) {
            unsettled_bytes_ -= message.bytes;
            unsettled_.erase(id);
        }
    }

    Visitor& visitor_;
    const VisitOptions& options_;
    std::map<MessageId, Unsettled> unsettled_;
    std::size_t unsettled_bytes_ = 0;
    std::map<std::string, std::uint64_t> missed_;
    std::uint64_t unheard_ = 0;
};

bool wait_for_subscribers(Visitor& visitor, const VisitOptions& options) {
    const auto known = [&] { return visitor.node.subscribers(options.topic).size(); };
    if (!visitor.run_until([&] { return known() >= options.subscribers; }, options.timeout)) {
        visitor.plain_printer.problem(options.topic + " has " + std::to_string(known()) +
                                      " subscribers, so nothing was published");
        return false;
    }
    for (std::size_t before = known();
         visitor.run_until([&] { return known() > before; }, wait_for_more_subscribers);) {
        before = known();
    }
    return !visitor.interrupted();
}

/// Empty if it was stopped first.
std::optional<std::string> read_some_input(Visitor& visitor) {
    bool readable = false;
    const EventLoop::Handle watch =
        visitor.loop.watch(STDIN_FILENO, EventLoop::Ready::Readable, [&] { readable = true; });
    const bool ready = visitor.run_until([&] { return readable; });
    visitor.loop.remove(watch);
    if (!ready) {
        return std::nullopt;
    }
    std::string bytes(std::size_t{16} << 10, '\0');
    bytes.resize(detail::checked(read(STDIN_FILENO, bytes.data(), bytes.size()),
                                 "cannot read standard input"));
    return bytes;
}

bool publish_input(Visitor& visitor, LinePublisher& publisher) {
    LineSplitter lines(longest_line);
    bool whole = true;
    while (const std::optional<std::string> bytes = read_some_input(visitor)) {
        bytes->empty() ? lines.finish() : lines.add(*bytes);
        while (const std::optional<LineSplitter::Line> line = lines.next()) {
            if (line->too_long) {
                visitor.plain_printer.problem("left out a line of over " +
                                              std::to_string(longest_line) + " bytes");
                whole = false;
            } else if (!publisher.publish(line->text)) {
                return false;
            }
        }
        if (bytes->empty()) {
            return whole;
        }
    }
    return false;
}

} // namespace

int run_publish(const VisitOptions& options) {
    if (!is_topic(options.topic)) {
        throw std::invalid_argument("a topic is up to 255 bytes, such as robot/7/pose, with no '*' "
                                    "and no empty segment");
    }
    Visitor visitor(options.node);
    LinePublisher publisher(visitor, options);
    visitor.join();
    if (!options.send.retain && !wait_for_subscribers(visitor, options)) {
        return visitor.finish(exit_failure);
    }
    const bool all_read =
        options.text ? publisher.publish(*options.text) : publish_input(visitor, publisher);
    const bool settled = publisher.settle();
    if (options.send.retain) {
        visitor.run_until([] { return false; }); // The value lasts only while its publisher does.
    }
    const bool missed = publisher.report();
    return visitor.finish(all_read && settled && !missed ? 0 : exit_failure);
}

} // namespace taut::tools
