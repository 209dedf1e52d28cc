// The thread and its node. host_messages.cpp has what passes through them.

#include "host.h"

#include <unistd.h>

#include <csignal>

#include "taut/metrics.h"

namespace taut::python {
namespace {

constexpr std::size_t most_warnings = 64;
constexpr Duration between_looks_for_warnings = std::chrono::milliseconds(100);

} // namespace

Host::Host(const bindings::Options& options)
    : socket_(std::in_place, options), transport_(&socket_->transport()),
      open_socket_(transport_->fd()), node_(bindings::open_node(*socket_, options)) {
    set_handlers();
    serve_members(*node_);
    loop_.add(*this);
    thread_ = std::thread([this] { run(); });
}

void Host::set_handlers() {
    node_->on_member([this](const Member& member) {
        if (!member.live() || member.change == MemberChange::Restarted) {
            blocked_.erase(member.name);
        }
        ring();
    });
    node_->on_join([this](JoinResult result) {
        join_result_ = result;
        if (result == JoinResult::NoAnswer) {
            warn("no introducer has answered (is one running, with the same cluster and keys?); "
                 "still trying");
        }
        ring();
    });
    node_->on_writable([this](const Member& member) {
        blocked_.erase(member.name);
        ring();
    });
    const auto enter = [this](MessageId id, Outcome outcome) {
        if (ledger_.enter(id, outcome)) {
            ring();
        }
    };
    node_->on_outcome(enter);
    node_->on_published(
        [enter](MessageId id, const Member& /*member*/, Outcome outcome) { enter(id, outcome); });
}

void Host::run() {
    sigset_t all; // They must interrupt Python's own thread.
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::optional<std::string> failure;
    try {
        loop_.run();
    } catch (const std::exception& error) {
        failure = error.what();
    }
    const std::scoped_lock lock(mutex_);
    failure_ = failure.value_or(failure_);
    if (recorder_) {
        recorder_->stop();
        last_recording_ = recorder_->text();
        recorder_.reset();
    }
    node_.reset();
    open_socket_ = -1;
    socket_.reset();
    ring();
}

void Host::stop() {
    if (!abandoned_ && thread_.joinable()) {
        loop_.stop();
        thread_.join();
    }
}

void Host::abandon() {
    abandoned_ = true;
    if (const int socket = open_socket_.exchange(-1); socket >= 0) {
        close(socket); // Or the child would keep the port.
    }
}

void Host::refuse_if_abandoned() const {
    if (abandoned_) {
        throw Closed("the node belongs to the process that this one was forked from");
    }
}

std::unique_lock<std::mutex> Host::take_lock() {
    refuse_if_abandoned();
    return std::unique_lock(mutex_);
}

void Host::step() {
    const std::scoped_lock lock(mutex_);
    regulate();
    node_->step();
    if (std::exchange(state_, node_->state()) != node_->state()) {
        ring();
    }
    if (const Time now = transport_->now(); now >= next_look_for_warnings_) {
        next_look_for_warnings_ = now + between_looks_for_warnings;
        for (std::string& warning : socket_->take_warnings(node_->stats())) {
            warn(std::move(warning));
        }
    }
}

std::optional<Time> Host::next_deadline() const {
    const std::scoped_lock lock(mutex_);
    woken_ = false;
    return may_resume() ? transport_->now() : node_->next_deadline();
}

/// The loop asks for the deadline after each task.
void Host::wake() {
    if (node_ && !std::exchange(woken_, true)) {
        loop_.post([] {});
    }
}

void Host::ring() {
    if (!std::exchange(rung_, true)) {
        doorbell_.ring();
    }
}

void Host::warn(std::string text) {
    if (news_.warnings.size() < most_warnings) {
        news_.warnings.push_back(std::move(text));
        ring();
    }
}

Host::News Host::take_news() {
    const std::unique_lock lock = take_lock();
    doorbell_.clear();
    rung_ = false;
    return std::exchange(news_, {});
}

std::optional<JoinResult> Host::join_result() {
    return with_node([this](Node& /*node*/) { return join_result_; });
}

void Host::leave() {
    with_node([this](Node& node) {
        desk_.close();
        node.leave();
    });
}

void Host::set_keys(std::string_view text) {
    with_node([&](Node& /*node*/) { socket_->sealed().set_keys(parse_keys(text)); });
}

void Host::add_bulletins(std::string_view text) {
    with_node([&](Node& /*node*/) { socket_->sealed().add_bulletins(text); });
}

void Host::record(std::size_t max_bytes) {
    const RecorderConfig config{max_bytes, std::chrono::system_clock::now()};
    with_node([&](Node& node) { recorder_.emplace(node, config); });
}

std::string Host::recording() {
    const std::unique_lock lock = take_lock();
    if (!recorder_ && last_recording_.empty()) {
        throw std::runtime_error("the node is not recording: call record() first");
    }
    return recorder_ ? recorder_->text() : last_recording_;
}

} // namespace taut::python
