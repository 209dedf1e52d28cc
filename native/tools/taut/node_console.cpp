#include "node_console.h"

#include <unistd.h>

#include <array>
#include <cerrno>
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
                         const NodePrinter& printer, bool literal)
    : loop_(loop), node_(node), keys_(keys), printer_(printer), literal_(literal) {}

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
        const std::optional<LineSplitter::Line> line = lines_.next();
        if (!line) {
            set_reading(!input_ended_);
            return;
        }
        if (line->too_long) {
            printer_.problem("a line of more than " + std::to_string(Config{}.max_message) +
                             " bytes was not sent");
        } else {
            obey(line->text);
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
        address_to_all(line);
    } else if (line.starts_with("//") || line.starts_with("@@")) {
        address_to_all(line.substr(1));
    } else if (line.starts_with('@')) {
        pending_members_ = {word.substr(1)};
        pending_text_ = rest;
    } else if (word == "/members") {
        printer_.members(node_);
    } else if (word == "/metadata") {
        try {
            node_.set_metadata(rest);
        } catch (const std::invalid_argument& error) {
            printer_.problem(error.what());
        }
    } else if (word == "/keys") {
        keys_.show();
    } else if (word == "/leave") {
        stop();
        node_.leave();
    } else {
        printer_.problem(word + " is not a command: try /members, /metadata TEXT, /keys, " +
                         "/leave or @NAME TEXT, or double the slash to send it");
    }
}

void NodeConsole::address_to_all(std::string text) {
    pending_text_ = std::move(text);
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
            node_.send(member, Class::ReliableOrdered, std::as_bytes(std::span(pending_text_)));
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
