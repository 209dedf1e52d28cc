#include "connection/handshake.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;

/// A Hello is small and says when it was sent, so repeating it before the RTT is known is cheap.
constexpr Duration hello_interval = 50ms;

constexpr Duration longest_first_rtt = 10s;

/// How much shorter than the truth a round trip can look.
constexpr Duration timestamp_rounding = 1us;

wire::Token draw_token(Context& context) {
    return std::max(static_cast<wire::Token>(context.dice.random()), wire::Token{1});
}

using HeaderBytes = std::array<std::byte, wire::max_header_size>;

/// The fields that the keys depend on: all of a Welcome's, and those that a Hello keeps when it
/// is repeated.
ByteSpan bound_fields(wire::Header header, HeaderBytes& buffer) {
    header.attachment = {};
    if (header.type == wire::PacketType::Hello) {
        header.token = 0;
        header.timestamp = 0;
        header.clock = {};
    }
    wire::Writer out(buffer);
    wire::write_header(out, header);
    return out.written();
}

} // namespace

Handshake::Handshake(Context& context, Lifecycle& lifecycle, wire::Life expected_life)
    : context_(context), lifecycle_(lifecycle), expected_life_(expected_life),
      offered_(draw_token(context)),
      keys_(context.guard ? context.guard->make_exchange() : nullptr) {}

bool Handshake::is_for_us(const wire::Header& header) const {
    // An echo of this side's own packets would pass every other check, and connect it to itself.
    const wire::Life from = header.introduction.life;
    return (header.to_life == 0 || header.to_life == context_.life) && from != context_.life &&
           (expected_life_ == 0 || from == expected_life_);
}

bool Handshake::read_keys(const wire::Header& header) {
    if (!keys_ || !header.is_handshake()) {
        return true;
    }
    if (header.introduction.max_datagram < least_sealed_datagram) {
        return false;
    }
    HeaderBytes buffer{};
    const KeyExchange::Offer offer{header.introduction.life, bound_fields(header, buffer),
                                   header.attachment};
    return header.type == wire::PacketType::Hello ? keys_->read_hello(offer)
                                                  : keys_->read_welcome(offer);
}

ByteSpan Handshake::write_keys(const wire::Header& header) {
    HeaderBytes buffer{};
    const ByteSpan fields = bound_fields(header, buffer);
    if (header.type == wire::PacketType::Hello) {
        return keys_->write_hello(fields);
    }
    const wire::Token own = header.introduction.token;
    return keys_->write_welcome(fields, {header.to_life, header.token, own}, own != offered_);
}

void Handshake::dial(Time now) {
    if (lifecycle_.start_dialling(now)) {
        next_hello_ = {now};
        hellos_ = 0;
    }
}

wire::Introduction Handshake::introduce(wire::Token token, wire::Timestamp echo) const {
    const Settings& settings = context_.settings;
    return {context_.life,
            token,
            echo,
            static_cast<std::uint32_t>(settings.max_message),
            static_cast<std::uint32_t>(settings.most_receive_buffer),
            static_cast<std::uint16_t>(settings.max_datagram)};
}

void Handshake::on_hello(Time now, const wire::Header& hello, const Endpoint& reached,
                         const Connection* present) {
    wire::Token token = offered_;
    if (present != nullptr && hello.introduction.life == present->terms().peer.life) {
        const Terms& terms = present->terms();
        if (hello.token == terms.own.token || hello.introduction.token == terms.peer.token) {
            token = terms.own.token;
        }
    }
    const wire::Header header{.type = wire::PacketType::Welcome,
                              .token = hello.introduction.token,
                              .introduction = introduce(token, hello.timestamp),
                              .to_life = hello.introduction.life};
    welcome_ = std::make_unique<Welcome>(Welcome{header, reached, now});
}

Greeting Handshake::conclude(Time now, const wire::Header& answer, bool connects) {
    assert(answer.token == offered_ && is_for_us(answer));
    const wire::Timestamp elapsed = timestamp_of(now) - answer.introduction.echo;
    // Rounding at either end can make an instant round trip look negative.
    const std::chrono::microseconds rtt(std::max(static_cast<std::int32_t>(elapsed), 0));
    Greeting greeting{{introduce(offered_, answer.timestamp), answer.introduction},
                      std::min<Duration>(rtt, longest_first_rtt),
                      PeerClock(answer.clock, now - rtt - timestamp_rounding)};
    if (answer.type == wire::PacketType::Welcome) {
        greeting.terms.welcomed_at = now;
    }
    if (keys_) {
        keys_->conclude(connects);
        greeting.terms.ticket = connects ? &keys_->ticket() : nullptr;
    }
    offered_ = draw_token(context_);
    return greeting;
}

[[gnu::noinline]] Written Handshake::write_packet(Time now, std::span<std::byte> buffer,
                                                  const Connection* present) {
    wire::Header header;
    assert(has_packet(now));
    if (welcome_) {
        header = welcome_->header;
        header.introduction.echo += timestamp_of(now - welcome_->hello_arrived);
        welcome_.reset();
    } else {
        header = {.type = wire::PacketType::Hello,
                  .token = present != nullptr ? present->terms().peer.token : 0,
                  .introduction = introduce(offered_, 0),
                  .to_life = expected_life_};
        const Duration wait = backed_off(hello_interval, hellos_);
        next_hello_ = {now + wait, wait > hello_interval ? TimerTerm::Backoff : TimerTerm::Fixed};
        hellos_ += hellos_ < UINT32_MAX ? 1 : 0;
    }
    header.timestamp = timestamp_of(now);
    header.clock = clock_reading(context_.born, now);
    header.attachment = keys_ ? write_keys(header) : ByteSpan{};
    wire::Writer out(buffer);
    wire::write_header(out, header);
    const bool is_hello = header.type == wire::PacketType::Hello;
    return {is_hello ? PacketKind::Hello : PacketKind::Welcome, out.size()};
}

} // namespace taut::detail
