#include "file/link.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

#include "common/brief_write.h"
#include "common/program.h"
#include "common/resolve.h"
#include "common/text.h"

namespace taut::tools::file {
namespace {

using namespace std::chrono_literals;

constexpr Duration tick_period = 100ms;

/// Heartbeats take room on a slow link, and delay only the start of the timeout.
constexpr int heartbeats_per_timeout = 10;
constexpr Duration least_heartbeat_period = 500ms;

/// For what is only a courtesy: the other end's result does not depend on it.
constexpr Duration least_parting_limit = 2s;
constexpr int timeouts_for_parting = 4;

/// An end that has sent `Failed` waits to hear of its delivery, and that report is delayed a
/// little.
constexpr Duration time_to_acknowledge = 50ms;

/// `Failed` has a channel to itself, so that it waits behind no data.
constexpr unsigned failure_channel = 1;

constexpr const char* cluster = "taut-file";

constexpr Duration between_warnings = 10s;

Config complete(Config config, const Options& options) {
    config.cluster = cluster;
    config.peer_timeout = options.timeout;
    config.allow_plaintext = options.protection.allow_plaintext;
    return config;
}

Endpoint local_endpoint(const Options& options) {
    const auto candidates = resolve_all(options.bind);
    if (candidates.front().port() == 0) {
        throw std::invalid_argument("--bind needs a port other than 0, for the other end's --peer");
    }
    // A name may have an address of each family, and the peer only one.
    const auto peers = resolve_all(options.peer);
    for (const Endpoint& local : candidates) {
        for (const Endpoint& peer : peers) {
            if (can_reach(local, peer)) {
                return local;
            }
        }
    }
    return candidates.front();
}

} // namespace

Interrupted::Interrupted(int number)
    : std::runtime_error(std::string("stopped by a signal: ") + strsignal(number)), signal(number) {
}

Link::Link(const Options& options, Config config)
    : options_(options), socket_(local_endpoint(options), cluster, options.protection),
      transport_(socket_.transport()),
      peer_(socket_.permitted("--peer", resolve_peer(options.peer, transport_.local_endpoint()))),
      session_(transport_, peer_, complete(std::move(config), options)) {
    if (peer_ == transport_.local_endpoint()) {
        throw std::invalid_argument("--bind and --peer are the same address, " + peer_.to_string());
    }
    socket_.on_mismatch([this](const KeyMismatch& mismatch) { handle_mismatch(mismatch); });
    socket_.on_refusal([this](const Refusal& refusal) { handle_refusal(refusal); });
    session_.on_message([this](const Message& message) { handle_message(message); });
    session_.on_peer([this](PeerEvent event) { handle_peer(event); });
    session_.on_outcome([this](MessageId, Outcome) { --unsettled_; });
    session_.on_writable([this] {
        drain_backlog();
        if (role_ != nullptr && !has_backlog()) {
            role_->resume();
        }
    });
    loop_.add(session_);
    loop_.every(tick_period, [this] { tick(); });
    catch_signals();
}

void Link::run(Role& role) {
    role_ = &role;
    started_at_ = transport_.now();
    tick();
    while (role_ != nullptr) {
        loop_.run_once();
    }
}

void Link::begin() {
    began_at_ = transport_.now();
}

void Link::finish() {
    finished_at_ = transport_.now();
    role_ = nullptr;
}

void Link::send(const Note& note) {
    backlog_.push_back(encode(note));
    last_sent_at_ = transport_.now();
    drain_backlog();
}

void Link::close() {
    Duration limit = parting_limit();
    if (options_.side == Side::Receiver) {
        // The sender's exit status depends on `Done`, so that gets all the patience there is.
        linger(options_.timeout, [this] { return settled(); });
        // Nothing is at stake after that, and the sender may leave without its last ack arriving.
        limit = std::min(limit, 3 * session_.stats().rto);
    }
    session_.close();
    linger(limit, [this] { return session_.state() == SessionState::Closed; });
    bar_.clear();
}

void Link::abandon(const std::string& reason) {
    role_ = nullptr;
    backlog_.clear();
    bar_.clear();
    if (session_.state() != SessionState::Connected) {
        return;
    }
    if (!peer_failed_) {
        const MessageId id =
            session_
                .send(Class::ReliableOrdered, encode(Failed{reason}), {.channel = failure_channel})
                .id;
        const auto told = std::make_shared<bool>(false);
        session_.on_outcome([id, told](MessageId settled, Outcome) { *told |= settled == id; });
        linger(parting_limit(), [told] { return *told; });
    }
    linger(time_to_acknowledge, [] { return false; });
}

void Link::catch_signals() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction inherited{};
        sigaction(number, nullptr, &inherited);
        if (number == SIGHUP && inherited.sa_handler == SIG_IGN) {
            continue; // Started by nohup.
        }
        loop_.on_signal(number, [this, number] {
            if (role_ != nullptr) {
                throw Interrupted(number);
            }
            hurried_ = true;
        });
    }
}

void Link::handle_message(const Message& message) {
    if (role_ == nullptr) {
        return;
    }
    const Note note = decode(message.payload);
    if (const auto* failed = std::get_if<Failed>(&note)) {
        peer_failed_ = true;
        throw std::runtime_error(other_end() + " failed: " + failed->reason);
    }
    role_->handle(note);
}

void Link::handle_peer(PeerEvent event) {
    // Before the beginning, whoever came and went was left over from another transfer.
    if (event == PeerEvent::Connected || !begun()) {
        return;
    }
    // A restarted peer knows nothing of this transfer, so it is still to be told.
    peer_lost_ = event != PeerEvent::Restarted || role_ == nullptr;
    if (role_ == nullptr) {
        return;
    }
    if (event == PeerEvent::TimedOut) {
        throw std::runtime_error(other_end() + " stopped answering for " +
                                 format_seconds(options_.timeout) + why_unanswered());
    }
    throw std::runtime_error(event == PeerEvent::Restarted
                                 ? other_end() + " was restarted during the transfer"
                                 : other_end() + " quit before the transfer was complete");
}

void Link::handle_mismatch(const KeyMismatch& mismatch) {
    if (mismatch.source == peer_) {
        warn_of_peer(socket_.explain(mismatch));
    }
}

void Link::handle_refusal(const Refusal& refusal) {
    if (!refusal.source) {
        bar_.clear();
        offer_to_stderr(error_line(program_name(options_.side), refusal.text));
    } else if (refusal.source == peer_) {
        warn_of_peer("is refused: " + refusal.text);
    }
}

void Link::notice_other_version() {
    const std::uint64_t count = session_.stats().packets_other_version;
    if (count > std::exchange(packets_other_version_, count)) {
        warn_of_peer(speaks_another_version);
    }
}

/// Only a warning: anybody could have sent it, and the other end may yet be started afresh. It is
/// left out if standard error has no room: to wait would stop the loop, and signals with it.
void Link::warn_of_peer(const std::string& trouble) {
    if (begun() || transport_.now() < next_warning_) {
        return;
    }
    next_warning_ = transport_.now() + between_warnings;
    peer_trouble_ = trouble;
    bar_.clear();
    offer_to_stderr(
        error_line(program_name(options_.side), "ignoring " + other_end() + ": it " + trouble));
}

void Link::tick() {
    if (role_ == nullptr) {
        return;
    }
    role_->tick();
    notice_other_version();
    const Time now = transport_.now();
    if (begun()) {
        const Duration heartbeat_period =
            std::max(least_heartbeat_period, options_.timeout / heartbeats_per_timeout);
        if (settled() && now - last_sent_at_ >= heartbeat_period) {
            send(Heartbeat{});
        }
        bar_.update(role_->progress());
    } else if (now - started_at_ < options_.wait) {
        bar_.status("waiting for " + other_end() + "  " + format_clock(now - started_at_));
    } else {
        throw std::runtime_error("no answer from " + other_end() + " in " +
                                 format_seconds(options_.wait) + why_unanswered());
    }
}

void Link::drain_backlog() {
    while (!backlog_.empty() && session_.send(Class::ReliableOrdered, backlog_.front())) {
        backlog_.pop_front();
        ++unsettled_;
    }
}

void Link::linger(Duration limit, const std::function<bool()>& done) {
    const Time deadline = transport_.now() + limit;
    while (!done() && !peer_lost_ && !hurried_ && transport_.now() < deadline) {
        loop_.run_once(deadline - transport_.now());
    }
}

Duration Link::parting_limit() const {
    return std::max(least_parting_limit,
                    std::min(timeouts_for_parting * session_.stats().rto, options_.timeout));
}

std::string Link::other_end() const {
    const Side other = options_.side == Side::Sender ? Side::Receiver : Side::Sender;
    return std::string(program_name(other)) + " at " + peer_.to_string();
}

std::string Link::why_unanswered() const {
    if (const std::error_code error = socket_.udp().last_send_error()) {
        return " (cannot send: " + error.message() + ")";
    }
    if (begun()) {
        return "";
    }
    if (!peer_trouble_.empty()) {
        return ": it " + peer_trouble_;
    }
    const Endpoint local = transport_.local_endpoint();
    return "; is it running, with --peer " +
           (local.is_wildcard() ? "THIS-HOST:" + std::to_string(local.port()) : local.to_string()) +
           " and " + socket_.needed_of_peer() + "?";
}

} // namespace taut::tools::file
