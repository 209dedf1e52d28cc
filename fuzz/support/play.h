#pragma once

#include <ranges>

#include "support/application.h"
#include "support/arena.h"
#include "support/forger.h"
#include "support/moves.h"
#include "support/route_forger.h"

namespace taut::fuzz {

/// Plays a script's moves on real `Session`s or `Node`s, which also talk to each other.
template <typename Actor>
class Play {
public:
    Play(const Play&) = delete;
    Play& operator=(const Play&) = delete;
    virtual ~Play() = default;

    /// The first choices go to the target, for its settings.
    void perform(ByteSpan input) {
        for (const auto part : std::views::split(input, end_of_move)) {
            Script script(ByteSpan(part.begin(), part.end()));
            if (hosts_.empty()) {
                set_up(script);
            } else if (!arena_.exhausted()) {
                play(script);
            }
        }
        finish();
    }

protected:
    enum class Reaction : std::uint8_t { None, Reply, Throw, Pause, Stop, Abort, Drive, Count };

    struct Host {
        Socket& socket;
        Config config;
        std::optional<Actor> actor{};
        Ledger ledger{};
        Reaction reaction = Reaction::None;
        std::size_t reactions_left = 0;
    };

    explicit Play(std::vector<Endpoint> addresses) : addresses_(std::move(addresses)) {
        arena_.net.tap([this](const DatagramEvent& event) {
            if (event.fate != Fate::Arrived) {
                forger_.watch({event.id.from, event.id.to}, body_of(event.bytes));
                route_forger_.watch(body_of(event.bytes));
            }
        });
    }

    virtual void set_up(Script& script) = 0;
    virtual void start(Host& host) = 0;
    virtual void send(Host& host, const Endpoint& to, const Offer& offer) = 0;
    virtual void stop_gracefully(Host& host) = 0;
    virtual bool has_stopped(const Host& host) const = 0;
    virtual Bytes forge(Script& script, const Route& route) = 0;
    virtual void own_move(Script& script, Host& host, const Route& route) = 0;
    virtual void forge_routing(Script& script, Host& host, const Route& route) = 0;
    virtual void check(const Host& host) const = 0;

    /// The host takes the next address. Any that are left over belong to nobody.
    void add_host(const Config& config, std::size_t connections) {
        const Endpoint& address = addresses_[hosts_.size()];
        restart(
            hosts_.emplace_back(arena_.open(address, connections * burst_bound(config)), config));
        memory_bound_ += connections * memory_bound(config);
    }

    void restart(Host& host) {
        host.actor.reset();
        host.ledger = {};
        start(host);
        host.socket.reader = &*host.actor;
    }

    /// The end of every handler.
    void react(Host& host, const Endpoint& peer) {
        if (host.reactions_left == 0) {
            return;
        }
        --host.reactions_left;
        switch (host.reaction) {
        case Reaction::Reply:
            return send(host, peer, last_offer_);
        case Reaction::Throw:
            throw HandlerFailure();
        case Reaction::Pause:
            return host.actor->pause();
        case Reaction::Stop:
            return stop_gracefully(host);
        case Reaction::Abort:
            return host.actor->abort();
        case Reaction::Drive:
            return host.actor->step();
        default:
            return;
        }
    }

    void hand_over(Host& host, const Route& route, ByteSpan body) {
        forger_.watch(route, body);
        route_forger_.watch(body);
        host.socket.inject(route.from, body);
        arena_.run(Duration::zero());
    }

    std::vector<Endpoint> addresses_;
    Arena arena_;
    Forger forger_;
    RouteForger route_forger_;
    std::deque<Host> hosts_;

private:
    void play(Script script) {
        const Script whole = script;
        const auto move = static_cast<Move>(script.below(std::size_t(Move::Count)));
        const std::size_t cast = script.byte();
        const std::size_t index = cast % 16 % hosts_.size();
        const Route route{addresses_[(index + 1 + cast / 16) % addresses_.size()],
                          addresses_[index]};
        arena_.spend(1);
        if (move == Move::Repeat) {
            return repeat(script);
        }
        played_.push_back(whole);
        apply(move, script, hosts_[index], route);
        for (const Host& host : hosts_) {
            check(host);
        }
        arena_.require_memory_within(memory_bound_);
    }

    void apply(Move move, Script& script, Host& host, const Route& route) {
        switch (move) {
        case Move::Run:
            return arena_.run(draw_duration(script));
        case Move::Send:
            last_offer_ = draw_offer(script);
            for (int left = script.pick({1, 2, 5, 40}); left > 0; --left) {
                send(host, route.from, last_offer_);
            }
            return;
        case Move::Forge:
            return hand_over(host, route, forge(script, route));
        case Move::Frames:
            return hand_over(host, route, forger_.packet_around(script.take(SIZE_MAX), route));
        case Move::Replay:
            return hand_over(host, route, forger_.replay(script, route));
        case Move::Routing:
            return forge_routing(script, host, route);
        case Move::Link:
            return change_link(script, host, route);
        case Move::Call:
            return call(script, *host.actor);
        case Move::React:
            host.reaction = static_cast<Reaction>(script.below(std::size_t(Reaction::Count)));
            host.reactions_left = 1 + script.below(16);
            return;
        case Move::Stop:
            return script.one_in(2)   ? stop_gracefully(host)
                   : script.one_in(4) ? host.actor->abort()
                                      : restart(host);
        default:
            return own_move(script, host, route);
        }
    }

    static Duration draw_duration(Script& script) {
        using namespace std::chrono_literals;
        const auto unit = script.pick<Duration>({4ms, 250us, 30ms, 250ms, 1ms, 4s});
        return unit * (1 + script.below(8));
    }

    void repeat(Script& script) {
        const std::size_t count = std::min(1 + script.below(4), played_.size());
        const std::vector<Script> last(played_.end() - count, played_.end());
        for (int left = script.pick({2, 8, 30, 300}); left > 0 && !arena_.exhausted(); --left) {
            for (const Script& move : last) {
                play(move);
            }
        }
    }

    void change_link(Script& script, Host& host, const Route& route) {
        using namespace std::chrono_literals;
        SimNet& net = arena_.net;
        switch (script.below(8)) {
        case 0:
            return net.heal();
        case 1:
            return net.partition({route.to});
        case 2:
            host.socket.full_until = net.now() + 1ms * script.below(20);
            return;
        case 3:
            return net.advance(script.pick<Duration>({100ms, 3s, 1min, 2h})); // Everyone stalls.
        case 4:
            return change_address(script, route.to);
        default:
            const Impairments link{
                .loss = script.pick({0.0, 0.1, 0.3, 1.0}),
                .delay = script.pick<Duration>({5ms, 0ms, 20ms, 400ms}),
                .jitter = script.pick<Duration>({0ms, 0ms, 5ms}),
                .dup = script.pick({0.0, 0.0, 0.3}),
                .rate = script.pick<std::optional<std::uint64_t>>({{}, {}, 9600, 1'000'000}),
                .queue = 5000,
                .mtu = script.pick<std::optional<std::size_t>>({{}, {}, 548, 100}),
                .bottleneck = script.pick({0U, 1U})};
            return script.one_in(4) ? net.set_link(route.from, route.to, link)
                                    : net.set_default(link);
        }
    }

    void change_address(Script& script, const Endpoint& name) {
        const Endpoint fresh(0xc0a80000 + ++addresses_used_, 7000);
        if (script.one_in(2)) {
            arena_.net.set_nat(name, Nat{static_cast<NatKind>(script.below(3)), fresh});
        } else {
            arena_.net.move(name, fresh);
        }
    }

    static void call(Script& script, Actor& actor) {
        try {
            (actor.*script.pick({&Actor::resume, &Actor::pause, &Actor::flush, &Actor::poll,
                                 &Actor::tick}))();
        } catch (const HandlerFailure&) {
            return;
        }
    }

    /// Whatever state the forgeries have left, silence ends it.
    void finish() {
        const auto all = [this](auto holds) {
            return [this, holds] { return std::ranges::all_of(hosts_, holds); };
        };
        require(arena_.run_in_silence(all([](const Host& host) { return host.ledger.settled(); })),
                "every reliable message has an outcome, even if its peer falls silent");
        for (Host& host : hosts_) {
            host.reactions_left = 0;
            stop_gracefully(host);
        }
        require(arena_.run_in_silence(all([this](const Host& host) { return has_stopped(host); })),
                "a goodbye ends, even if nobody answers it");
    }

    std::vector<Script> played_;
    Offer last_offer_;
    std::size_t memory_bound_ = 0;
    std::uint32_t addresses_used_ = 0;
};

} // namespace taut::fuzz
