#pragma once

#include <map>

#include "line_splitter.h"
#include "node_keys.h"
#include "node_printer.h"
#include "taut/event_loop.h"

namespace taut::tools {

/// Turns lines of standard input into messages and commands. While a member's send buffer is
/// full it stops reading, so a piped file loses no line.
class NodeConsole {
public:
    /// With `literal`, every line is a message for all, whatever it starts with.
    NodeConsole(EventLoop& loop, Node& node, const NodeKeys& keys, const NodePrinter& printer,
                bool literal);

    void start();
    void stop();

    /// Carries on if a member was holding things up.
    void resume();
    void on_outcome(MessageId id, Outcome outcome);

private:
    void read_input();
    void obey(const std::string& line);
    void address_to_all(std::string text);
    bool send_pending();
    void set_reading(bool reading);

    EventLoop& loop_;
    Node& node_;
    const NodeKeys& keys_;
    const NodePrinter& printer_;
    bool literal_;
    LineSplitter lines_{Config{}.max_message};
    std::optional<EventLoop::Handle> watch_;
    bool started_ = false;
    bool stopped_ = false;
    bool input_ended_ = false;
    std::string pending_text_;
    std::vector<std::string> pending_members_;
    std::map<MessageId, std::string> recipients_;
};

} // namespace taut::tools
