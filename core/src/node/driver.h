#pragma once

#include <exception>

#include "node/engine.h"
#include "node/handler.h"
#include "node/handler_time.h"
#include "node/send_batch.h"

namespace taut::detail {

/// Stands between an `Engine` and the world: it reads and writes the transport in batches, reads
/// the clock, and keeps the rules for handlers and their exceptions. A subclass owns the engine
/// and the handlers.
class Driver : protected Recipient, private Watcher, private RandomSource {
public:
    enum class Work : std::uint8_t { Flush = 0, Poll = 1, Tick = 2, Step = 3 };

    Driver(const Driver&) = delete;
    Driver& operator=(const Driver&) = delete;

    /// A driving call. It does nothing inside a handler, and ends by rethrowing what one threw.
    void drive(Work work);

    /// `never` when there is nothing to wake for.
    Time next_deadline() const;

    void observe(Observer observer);
    void set_paused(bool paused);

    UdpTransport& transport() const { return transport_; }
    Time now() const { return transport_.now(); }

    /// When a message sent now goes stale. The clock is read only if it has a `ttl`.
    Time expiry_of(const SendOptions& options) const {
        return options.ttl ? expiry_after(*options.ttl) : never;
    }

protected:
    explicit Driver(UdpTransport& transport);
    ~Driver();

    /// The subclass makes its engine from this, and then attaches it.
    Engine::Setup setup_for(Settings settings);
    void attach(Engine& engine) { engine_ = &engine; }

    /// Gives each notification to its handler, while handlers may run.
    virtual void notify_all(Time now) = 0;

    /// Without a message handler, messages wait as they do in a pause.
    void set_has_message_handler(bool has_one);

    /// Runs the user's code. Its exception waits for the end of the driving call, and until then
    /// no other handler runs.
    template <typename Call>
    void guard(Call&& call) {
        try {
            call();
        } catch (...) {
            thrown_ = thrown_ ? thrown_ : std::current_exception();
            may_call_ = false;
        }
    }

    /// Runs a handler under `guard`, and counts the time that it takes.
    template <typename... Parameters, typename... Arguments>
    void run(Handler<Parameters...>& handler, const Arguments&... arguments) {
        if (handler.is_set()) {
            run_call([&] { handler(arguments...); });
        }
    }

    template <typename Call>
    void run_call(Call&& call) {
        guard(call);
        may_call_ = handler_time_.has_more_after_call(transport_) && may_call_;
    }

    void run_for_each(Handler<MessageId, Outcome>& handler, Outcomes outcomes) {
        while (!outcomes.empty() && may_call_) {
            const auto [id, outcome] = outcomes.take();
            run(handler, id, outcome);
        }
    }

private:
    class Driving;

    bool is_past(Time deadline) const final { return now() > deadline; }
    void report(const Endpoint& peer, const Event::Detail& detail) final;
    std::uint64_t random() final { return transport_.random(); }

    Time expiry_after(Duration ttl) const;
    bool may_read() const;
    void read_batches();
    void handle(Time arrival, const Datagram& datagram);
    void serve();
    void notify();
    void transmit(auto poll);
    void begin_sealing_run(Time time);

    UdpTransport& transport_;
    TransportLease lease_;
    UdpTransport& carrier_; ///< `transport_`, or the one beneath it if the engine makes envelopes.
    Engine* engine_ = nullptr;
    SendBatch batch_;
    std::vector<Datagram>
        received_; ///< Empty until datagrams queue, since an idle session must be small.
    Handler<const Event&> observer_;
    HandlerTime handler_time_;
    std::exception_ptr thrown_;
    bool has_message_handler_ = false;
    bool driving_ = false;
    bool interrupted_ = false; ///< The last call that ran handlers had to leave some for later.
    bool more_to_read_ = false;
    Time last_flush_{};
};

} // namespace taut::detail
