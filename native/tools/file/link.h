#pragma once

#include <deque>
#include <stdexcept>

#include "common/progress_bar.h"
#include "file/options.h"
#include "file/protocol.h"
#include "keys/keyed_socket.h"
#include "taut/event_loop.h"
#include "taut/session.h"

namespace taut::tools::file {

/// A signal ended the transfer.
class Interrupted : public std::runtime_error {
public:
    explicit Interrupted(int number);
    int signal;
};

/// The sender's or the receiver's part in a transfer. It fails by throwing.
class Role {
public:
    virtual ~Role() = default;

    virtual void handle(const Note& note) = 0;

    /// Called at the start and ten times a second.
    virtual void tick() = 0;

    /// Called when the link's backlog has emptied.
    virtual void resume() {}

    virtual Progress progress() const = 0;
};

/// What both ends do alike: wait for the other, notice when it is gone, and part from it.
class Link {
public:
    /// `config` holds the settings particular to one side.
    Link(const Options& options, Config config);

    EventLoop& loop() { return loop_; }

    /// Runs `role` until it calls `finish`, or something throws.
    void run(Role& role);

    /// The other end has appeared. From now on, losing it is a failure.
    void begin();
    bool begun() const { return began_at_.has_value(); }
    void finish();

    /// Never refuses: what the session has no room for joins a backlog.
    void send(const Note& note);
    bool has_backlog() const { return !backlog_.empty(); }

    /// Whether every message sent has had its outcome.
    bool settled() const { return unsettled_ == 0 && backlog_.empty(); }

    /// After `run` has returned: sees the last messages through, and says goodbye.
    void close();

    /// After `run` has thrown: tells the other end why, if it is there to be told.
    void abandon(const std::string& reason);

    Duration elapsed() const { return finished_at_ - began_at_.value_or(finished_at_); }
    Stats stats() const { return session_.stats(); }

private:
    void catch_signals();
    void handle_message(const Message& message);
    void handle_peer(PeerEvent event);
    void handle_mismatch(const KeyMismatch& mismatch);
    void handle_refusal(const Refusal& refusal);
    void notice_other_version();
    void warn_of_peer(const std::string& trouble);
    void tick();
    void drain_backlog();
    void linger(Duration limit, const std::function<bool()>& done);
    Duration parting_limit() const;
    std::string other_end() const;
    std::string why_unanswered() const;

    Options options_;
    KeyedSocket socket_;
    UdpTransport& transport_;
    Endpoint peer_;
    Session session_;
    EventLoop loop_;
    ProgressBar bar_;

    Role* role_ = nullptr; ///< Set while the transfer is under way.
    std::deque<Bytes> backlog_;
    std::size_t unsettled_ = 0;
    Time started_at_{};
    Time last_sent_at_{};
    std::optional<Time> began_at_;
    Time finished_at_{};
    std::string peer_trouble_; ///< Why the other end was last ignored.
    Time next_warning_ = Time::min();
    std::uint64_t packets_other_version_ = 0;
    bool peer_lost_ = false;
    bool peer_failed_ = false;
    bool hurried_ = false; ///< A signal came while parting.
};

} // namespace taut::tools::file
