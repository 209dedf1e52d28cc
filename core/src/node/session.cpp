#include "taut/session.h"

#include <stdexcept>

#include "node/session_driver.h"

namespace taut {
namespace {

Endpoint checked_peer(const UdpTransport& transport, const Endpoint& peer, const Config& config) {
    // On a real network, no answer could ever come from such an address.
    if (transport.medium() != Medium::Memory && (peer.port() == 0 || peer.is_wildcard())) {
        throw std::invalid_argument("taut: a peer needs an address and a port, not " +
                                    peer.to_string());
    }
    detail::Perimeter(transport.medium(), config).require("the peer", peer);
    return peer;
}

} // namespace

class Session::Impl final : public detail::SessionDriver {
    using SessionDriver::SessionDriver;
};

using Work = detail::Driver::Work;

Session::Session(UdpTransport& transport, Endpoint peer, const Config& config)
    : impl_(std::make_unique<Impl>(transport, checked_peer(transport, peer, config),
                                   detail::Settings(config, transport))) {}

Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;
Session::~Session() = default;

[[gnu::flatten]] SendResult Session::send(Class cls, ByteSpan payload, const SendOptions& options) {
    return impl_->engine.peer().send(cls, payload, options, impl_->expiry_of(options));
}

void Session::on_message(std::function<void(const Message&)> handler) {
    impl_->set_message_handler(std::move(handler));
}

void Session::on_message(std::function<void(Class, ByteSpan)> handler) {
    if (!handler) {
        impl_->set_message_handler(nullptr);
        return;
    }
    impl_->set_message_handler([handler = std::move(handler)](const Message& message) {
        handler(message.cls, message.payload);
    });
}

void Session::on_outcome(std::function<void(MessageId, Outcome)> handler) {
    impl_->on_outcome.set(std::move(handler));
}

void Session::on_writable(std::function<void()> handler) {
    impl_->on_writable.set(std::move(handler));
}

void Session::on_peer(std::function<void(PeerEvent)> handler) {
    impl_->on_peer.set(std::move(handler));
}

void Session::observe(Observer observer) {
    impl_->observe(std::move(observer));
}

void Session::set_max_rate(std::optional<std::uint64_t> bits_per_second) {
    impl_->engine.set_max_rate(impl_->now(), bits_per_second);
}

void Session::set_priority(unsigned channel, unsigned priority) {
    impl_->engine.set_priority(impl_->now(), channel, priority);
}

void Session::pause() {
    impl_->set_paused(true);
}

void Session::resume() {
    impl_->set_paused(false);
}

void Session::poll() {
    impl_->drive(Work::Poll);
}

void Session::tick() {
    impl_->drive(Work::Tick);
}

void Session::step() {
    impl_->drive(Work::Step);
}

void Session::flush() {
    impl_->drive(Work::Flush);
}

Time Session::deadline() const {
    return impl_->next_deadline();
}

void Session::close() {
    impl_->engine.peer().close(impl_->now());
}

void Session::abort() {
    impl_->engine.peer().abort();
}

SessionState Session::state() const {
    return impl_->engine.peer().state();
}

const Endpoint& Session::peer() const {
    return impl_->engine.peer().address();
}

Stats Session::stats() const {
    return impl_->engine.stats(impl_->now());
}

UdpTransport& Session::transport() const {
    return impl_->transport();
}

} // namespace taut
