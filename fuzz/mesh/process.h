#pragma once

#include "beliefs.h"
#include "traffic.h"
#include "wiretap.h"

namespace taut::mesh {

/// The application around one node: its handlers, and the calls that drive it. The handlers
/// misbehave in every way that is allowed, and check the rules that apply to them.
class Process {
public:
    Process(World& world, Ledger& ledger, Traffic& traffic, Wiretap& wiretap, Life& life);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    Life& life() const { return life_; }
    Beliefs& beliefs() { return beliefs_; }

    /// When to call `drive`: at the node's own deadline, or for a datagram, and at no other time.
    Time wake_at() const;
    void on_datagram() { readable_ = true; }
    void read_deadline();
    void drive();

    /// The node has done all that it has to at this instant.
    bool at_rest() const;

    void set_paused(bool paused);
    void change_metadata();
    void retune();
    void leave();
    void abort();

private:
    void set_message_handler();
    void set_other_handlers();

    /// Runs one handler's own checks, and then whatever mischief the seed calls for.
    template <typename Body>
    void handle(const std::string* peer, Body body);
    void meddle(const std::string* peer);
    void drive_in_handler();

    void on_message(unsigned version, const Member& from, const Message& message);
    void on_peer(const Member& member, PeerEvent change);
    void on_writable(const Member& member);
    void on_conflict(const NameConflict& conflict);
    void call(void (Node::*driving_call)());

    World& world_;
    Ledger& ledger_;
    Traffic& traffic_;
    Wiretap& wiretap_;
    Life& life_;
    Beliefs beliefs_;

    bool splits_steps_;
    bool readable_ = true; ///< What its address holds from an earlier life comes first.
    Time deadline_ = never;
    bool driving_ = false;
    bool in_handler_ = false;
    bool threw_ = false;
    unsigned handler_version_ = 0;
    unsigned retries_left_ = 300;
};

} // namespace taut::mesh
