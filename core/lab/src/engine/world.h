#pragma once

#include <deque>

#include "engine/host.h"
#include "engine/links.h"
#include "engine/wiretap.h"

namespace taut::lab {

/// One network and its hosts. The mesh has a world of its own. So has each flow's connection,
/// unless they are `shared`.
class World {
public:
    World(const Scenario& scenario, Trace& trace);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    virtual ~World() = default;

    Time now() const { return trace_.now(); }
    bool warm() const { return now() >= warmup_; }
    Trace& trace() const { return trace_; }
    SimNet& net() { return net_; }
    Wiretap& wiretap() { return wiretap_; }
    const Wiretap& wiretap() const { return wiretap_; }
    Links& links() { return links_; }
    const Links& links() const { return links_; }
    bool watching() const { return watching_; }

    Host& add_host(const Flow* flow, std::string name, std::uint32_t copy, Host::Boot boot);
    Host& host_at(const Endpoint& address);
    const std::deque<Host>& hosts() const { return hosts_; }

    /// One for each copy of each flow, or none.
    std::span<Host* const> hosts_named(std::string_view name) const;

    /// A host has the same last two bytes in every `subnet`, so `host_at` knows it behind a NAT
    /// too.
    static Endpoint address_of(std::uint32_t host_index, std::uint32_t subnet = 0);

    /// Room to make a message in. The hosts share it, which keeps it in the processor's cache.
    std::span<std::byte> blank_payload(std::size_t size) {
        if (size > payload_.size()) {
            payload_.resize(size);
        }
        return std::span(payload_).first(size);
    }

    /// Has the host take a step in this instant.
    void wake(const Host& host) { wake(host.index()); }

    virtual Time next_time() const;

    /// Does all that is due at the trace's time.
    virtual void run_instant();

    virtual void apply(const Action& action);

    virtual void host_resumed(const Host& /*host*/) {}

    /// From now on, the stacks report what their protocols do.
    void watch();

protected:
    /// Brings the network's clock up to the trace's.
    void catch_up();

private:
    struct Schedule {
        Host* host = nullptr;
        bool woken = false;
    };

    static std::uint32_t index_at(const Endpoint& address);
    void wake(std::size_t host_index);
    void set_alarm(const Host& host);
    void on_datagram(const DatagramEvent& event);
    void partition(const Action& action);
    void heal(const Action& action);

    Duration warmup_;
    Trace& trace_;
    SimNet net_;
    Time caught_up_to_{};
    Time last_instant_arrival_ = never; ///< Of a datagram that took no time.
    Links links_;
    Wiretap wiretap_;
    bool watching_ = false;
    std::vector<std::byte> payload_;

    std::deque<Host> hosts_;
    std::map<std::string_view, std::vector<Host*>> hosts_by_name_;

    Alarms alarms_;
    std::vector<Schedule> schedules_;
    std::vector<std::size_t> woken_;
};

void emit_action(Trace& trace, const Action& action);

} // namespace taut::lab
