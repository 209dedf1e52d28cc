#pragma once

#include "connection/connection.h"

namespace taut::detail {

/// Asks for a connection, and answers such requests. Each side keeps one token on offer, which is
/// its challenge: nothing changes until the peer sends that token back, and then it is replaced.
class Handshake {
public:
    Handshake(Context& context, Lifecycle& lifecycle, wire::Life expected_life);

    wire::Token offered() const { return offered_; }

    /// Null unless the transport seals.
    KeyExchange* keys() const { return keys_.get(); }

    /// Whether a Hello, Welcome or Opening is from the right life, and for this one.
    bool is_for_us(const wire::Header& header) const;

    /// Takes the key exchange of a Hello, or of a Welcome that returns the offer. If that gives
    /// false, the packet must be dropped.
    bool read_keys(const wire::Header& header);

    /// Starts sending Hellos, unless it already is.
    void dial(Time now);

    /// If it is dialling, the next Hello goes now.
    void hurry(Time now) {
        next_hello_ = {now};
        hellos_ = 0;
    }
    unsigned unanswered_hellos() const { return hellos_ - std::min(hellos_, 1U); }
    Deadline deadline() const {
        return lifecycle_.dialling_since() ? next_hello_ : Deadline{never};
    }

    /// Queues a Welcome. It carries the present connection's token if the Hello is about that
    /// connection, which tells a doubting peer that all is well.
    void on_hello(Time now, const wire::Header& hello, const Endpoint& reached,
                  const Connection* present);
    bool owes_welcome() const { return welcome_ != nullptr; }
    const Endpoint& hello_reached() const { return welcome_->from; }

    /// The offer came back in a Welcome or an Opening: gives the terms, and makes a new offer.
    /// Unless it `connects`, the answer only confirms the present connection.
    Greeting conclude(Time now, const wire::Header& answer, bool connects);

    bool has_packet(Time now) const {
        return owes_welcome() || (lifecycle_.dialling_since() && next_hello_.at <= now);
    }

    /// Writes the Welcome or the Hello that is due.
    Written write_packet(Time now, std::span<std::byte> buffer, const Connection* present);

private:
    struct Welcome {
        wire::Header header;
        Endpoint from;
        Time hello_arrived{};
    };

    wire::Introduction introduce(wire::Token token, wire::Timestamp echo) const;
    ByteSpan write_keys(const wire::Header& header);

    Context& context_;
    Lifecycle& lifecycle_;
    wire::Life expected_life_;
    wire::Token offered_;
    unsigned hellos_ = 0;
    std::unique_ptr<KeyExchange> keys_;
    std::unique_ptr<Welcome> welcome_; ///< Seldom there, and an idle peer must be small.
    Deadline next_hello_;
};

} // namespace taut::detail
