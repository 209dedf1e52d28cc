#include "node_console.h"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <set>
#include <stdexcept>

namespace taut::tools {
namespace {

/// Splits at the first space.
std::pair<std::string, std::string> first_word_and_rest(const std::string& line) {
    const std::size_t space = line.find(' ');
    return {line.substr(0, space), space == std::string::npos ? "" : line.substr(space + 1)};
}

} // namespace

NodeConsole::NodeConsole(EventLoop& loop, Node& node, const NodeKeys& keys,
                         const NodePrinter& printer, NodeStreams& streams, bool literal)
    : loop_(loop), node_(node), keys_(keys), printer_(printer), streams_(streams),
      literal_(literal) {}

void NodeConsole::start() {
    started_ = true;
    resume();
}

void NodeConsole::stop() {
    stopped_ = true;
    set_reading(false);
    for (const std::string& member : std::exchange(pending_members_, {})) {
        printer_.undelivered(member, Outcome::Dropped);
    }
}

void NodeConsole::resume() {
    while (started_ && !stopped_ && send_pending()) {
        waits_for_output_ = streams_.full();
        if (waits_for_output_) {
            break;
        }
        const std::optional<LineSplitter::Line> line = lines_.next();
        if (!line) {
            set_reading(!input_ended_);
            return;
        }
        try {
            line->too_long ? refuse_long_line() : obey(line->text);
        } catch (const std::invalid_argument& mistake) {
            printer_.problem(mistake.what());
        }
    }
    set_reading(false);
}

void NodeConsole::on_outcome(MessageId id, Outcome outcome) {
    const auto recipient = recipients_.extract(id);
    if (outcome != Outcome::Delivered) {
        printer_.undelivered(recipient.mapped(), outcome);
    }
}

NodeConsole::Unsettled NodeConsole::unsettled() const {
    std::set<std::string_view> members;
    Unsettled unsettled{.messages = recipients_.size()};
    for (const auto& [id, member] : recipients_) {
        if (members.insert(member).second) {
            unsettled.bytes_sent += node_.stats(member).value_or(Stats{}).bytes_sent;
        }
    }
    return unsettled;
}

void NodeConsole::read_input() {
    std::array<char, 16384> bytes{};
    const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
    if (count > 0) {
        lines_.add({bytes.data(), static_cast<std::size_t>(count)});
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        input_ended_ = true; // The node runs on, as a service started with no input must.
        lines_.finish();
    }
    resume();
}

void NodeConsole::obey(const std::string& line) {
    const auto [word, rest] = first_word_and_rest(line);
    if (literal_ || !(line.starts_with('/') || line.starts_with('@'))) {
        address({.payload = line});
    } else if (line.starts_with("//") || line.starts_with("@@")) {
        address({.payload = line.substr(1)});
    } else if (line.starts_with('@')) {
        address(read_addressed(std::string_view(line).substr(1), node_));
    } else if (word == "/send") {
        address(read_json_request(rest));
    } else if (word == "/members") {
        printer_.members(detail::report_members(node_));
    } else if (word == "/metadata") {
        node_.set_metadata(rest);
    } else if (word == "/keys") {
        keys_.show();
    } else if (word == "/leave") {
        stop();
        node_.leave();
    } else {
        printer_.problem(word + " is not a command: try /send JSON, /members, /metadata TEXT, " +
                         "/keys, /leave or @NAME TEXT, or double the slash to send it");
    }
}

void NodeConsole::refuse_long_line() const {
    printer_.problem("a line of more than " + std::to_string(Config{}.max_message) +
                     " bytes was not sent");
}

void NodeConsole::address(SendRequest request) {
    if (request.payload.size() > Config{}.max_message) {
        refuse_long_line();
        return;
    }
    pending_ = std::move(request);
    if (pending_.to) {
        pending_members_ = {*pending_.to};
        return;
    }
    for (const Member& member : node_.members()) {
        if (member.live() && member.name != node_.self().name) {
            pending_members_.push_back(member.name);
        }
    }
    if (pending_members_.empty()) {
        printer_.problem("a line was not sent: there is no other live member");
    }
}

bool NodeConsole::send_pending() {
    std::erase_if(pending_members_, [this](const std::string& member) {
        const SendResult result =
            node_.send(member, Class::ReliableOrdered, std::as_bytes(std::span(pending_.payload)),
                       {.channel = pending_.channel});
        if (result) {
            recipients_[result.id] = member;
        } else if (result.status == SendStatus::UnknownMember) {
            printer_.problem("no other member is called '" + member + "'");
        } else if (result.status != SendStatus::WouldBlock) {
            printer_.undelivered(member, Outcome::Dropped);
        }
        return result.status != SendStatus::WouldBlock;
    });
    return pending_members_.empty();
}

void NodeConsole::set_reading(bool reading) {
    if (reading && !watch_) {
        watch_ = loop_.watch(STDIN_FILENO, EventLoop::Ready::Readable, [this] { read_input(); });
    } else if (!reading && watch_) {
        loop_.remove(*std::exchange(watch_, std::nullopt));
    }
}

} // namespace taut::tools
