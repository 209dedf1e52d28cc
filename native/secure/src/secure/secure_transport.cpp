#include <algorithm>
#include <stdexcept>

#include "secure/guard.h"

namespace taut {
namespace {

/// What a Welcome needs with the longest name, through three relays.
constexpr std::size_t least_datagram_with_identity = 768;

/// What one segmentation-offload call takes.
constexpr std::size_t most_sealed_at_once = 64;

std::size_t longest_contents(const UdpTransport& wrapped, const SecureOptions& options) {
    constexpr std::size_t least = detail::least_sealed_datagram + secure::overhead;
    if (options.max_datagram < least || options.max_datagram > 65'507) {
        throw std::invalid_argument("taut: a sealed max_datagram must be 237 to 65,507");
    }
    if (wrapped.max_datagram() < least) {
        throw std::invalid_argument("taut: sealing needs a transport that carries 237 bytes");
    }
    return std::min(options.max_datagram, wrapped.max_datagram()) - secure::overhead;
}

/// Gives `buffer` with room for `batch`, each datagram sealed or opened. It never shrinks, so a
/// steady flow allocates nothing.
std::span<std::byte> room_for(std::span<const Datagram> batch, std::vector<std::byte>& buffer) {
    std::size_t size = 0;
    for (const Datagram& datagram : batch) {
        size += datagram.bytes.size() + secure::overhead;
    }
    buffer.resize(std::max(size, buffer.size()));
    return buffer;
}

} // namespace

/// A `Session` or a `Node` uses this as its cipher. `send` and `recv` are for any other reader,
/// such as a user's transport around this one.
class SecureTransport::Impl final : public detail::Cipher {
public:
    Impl(const SecureTransport& owner, UdpTransport& transport, secure::Keyring keys,
         std::optional<secure::IdentityFile> identity, const SecureOptions& options)
        : wrapped(transport), max_contents(longest_contents(transport, options)),
          vault(std::make_shared<secure::Vault>(std::move(keys), std::move(identity), options)),
          owner_(owner), lease_(transport) {}

    const UdpTransport& owner() const override { return owner_; }
    UdpTransport& carrier() const override { return wrapped; }
    std::size_t envelope_overhead() const override { return secure::overhead; }
    std::size_t least_datagram() const override {
        return vault->identity ? least_datagram_with_identity : detail::least_sealed_datagram;
    }
    std::unique_ptr<detail::Guard> make_guard(std::string_view cluster,
                                              std::uint64_t draw) override {
        return std::make_unique<secure::LifeGuard>(vault, cluster, draw);
    }

    std::size_t send(std::span<const Datagram> batch);
    std::size_t recv(std::span<Datagram> batch);

    /// Throws `std::logic_error` under a shared key.
    secure::IdentityFile& identity() const;

    UdpTransport& wrapped;
    std::size_t max_contents;
    std::shared_ptr<secure::Vault> vault;

private:
    std::span<const Datagram> next_run(std::span<const Datagram> batch) const;
    std::span<const Datagram> seal_run(std::span<const Datagram> run);
    bool has_guard() const { return vault.use_count() > 1; }
    void require_guard_of_identity() const;

    const SecureTransport& owner_;
    detail::TransportLease lease_; ///< Or a session on `wrapped` could send in the clear.
    std::array<Datagram, most_sealed_at_once> sealed_{};
    std::vector<std::byte> sealed_bytes_;
    std::vector<std::byte> opened_bytes_;
    bool was_full_ = false;
};

secure::IdentityFile& SecureTransport::Impl::identity() const {
    if (!vault->identity) {
        throw std::logic_error("taut: bulletins are for a SecureTransport with an identity");
    }
    return *vault->identity;
}

/// An envelope alone is under the key that every member has, even a revoked one.
void SecureTransport::Impl::require_guard_of_identity() const {
    if (vault->identity && !has_guard()) {
        throw std::logic_error("taut: an identity works only under a Session or a Node, and a "
                               "transport in between must pass on max_datagram()");
    }
}

std::size_t SecureTransport::Impl::send(std::span<const Datagram> batch) {
    require_guard_of_identity();
    std::size_t done = 0;
    while (done < batch.size()) {
        const std::span<const Datagram> run = next_run(batch.subspan(done));
        if (run.empty()) {
            ++vault->stats.too_long;
            ++done;
            continue;
        }
        const std::size_t taken = std::min(wrapped.send(seal_run(run)), run.size());
        vault->stats.sealed -= run.size() - taken; // Those will be sealed again.
        done += taken;
        was_full_ = taken < run.size();
        if (was_full_) {
            break;
        }
    }
    return done;
}

/// The datagrams at the front to seal together: none, if the first is too long.
std::span<const Datagram> SecureTransport::Impl::next_run(std::span<const Datagram> batch) const {
    // What is refused must be sealed again, so a transport that was full is tried with just one.
    const auto run = batch.first(std::min(batch.size(), was_full_ ? 1 : sealed_.size()));
    const auto too_long = [this](const Datagram& next) { return next.bytes.size() > max_contents; };
    return {run.begin(), std::ranges::find_if(run, too_long)};
}

/// The results lie back to back, which lets the socket hand them to the kernel as one piece.
std::span<const Datagram> SecureTransport::Impl::seal_run(std::span<const Datagram> run) {
    vault->begin_run();
    std::span<std::byte> room = room_for(run, sealed_bytes_);
    for (std::size_t i = 0; i < run.size(); ++i) {
        const std::span<std::byte> envelope = room.first(run[i].bytes.size() + secure::overhead);
        vault->seal_envelope(run[i].bytes, envelope);
        sealed_[i] = {run[i].peer, envelope, run[i].local};
        room = room.subspan(envelope.size());
    }
    return std::span(sealed_).first(run.size());
}

std::size_t SecureTransport::Impl::recv(std::span<Datagram> batch) {
    require_guard_of_identity();
    const std::span<Datagram> arrived = batch.first(std::min(wrapped.recv(batch), batch.size()));
    std::span<std::byte> room = room_for(arrived, opened_bytes_);
    vault->now = wrapped.now();
    for (Datagram& datagram : arrived) {
        // A connection's packet has no envelope, and the reader's guard opens it.
        if (has_guard() && detail::is_sealed_packet(datagram.bytes) &&
            vault->marker_of(datagram.bytes)) {
            continue;
        }
        vault->source = datagram.peer;
        datagram.bytes = vault->open_envelope(datagram.bytes, room);
        room = room.subspan(datagram.bytes.size());
    }
    return arrived.size();
}

SecureTransport::SecureTransport(UdpTransport& wrapped, const std::vector<Key>& keys,
                                 const SecureOptions& options)
    : impl_(std::make_unique<Impl>(*this, wrapped, secure::Keyring(keys), std::nullopt, options)) {
    if (!options.peer_name.empty()) {
        throw std::invalid_argument("taut: peer_name needs an identity; a shared key has no names");
    }
}

SecureTransport::SecureTransport(UdpTransport& wrapped, const Identity& identity,
                                 const SecureOptions& options)
    : impl_(std::make_unique<Impl>(
          *this, wrapped,
          secure::Keyring(std::array{Key(identity.file_->fleet_key)}, secure::fleet_marker),
          *identity.file_, options)) {}

SecureTransport::~SecureTransport() = default;

void SecureTransport::set_keys(const std::vector<Key>& keys) {
    if (impl_->vault->identity) {
        throw std::logic_error("taut: a SecureTransport with an identity takes no shared keys");
    }
    impl_->vault->set_keyring(secure::Keyring(keys));
}

std::size_t SecureTransport::add_bulletins(std::string_view text) {
    secure::Trust trial = impl_->identity().trust;
    std::vector<secure::Bulletin> news;
    for (const secure::Line& line : secure::lines_in(text, "bulletin text")) {
        if (add_bulletin(trial, line)) {
            news.push_back(bulletin_in(line));
        }
    }
    impl_->vault->learn(news);
    return news.size();
}

void SecureTransport::reload_bulletins() {
    impl_->identity();
    impl_->vault->load_bulletins();
}

SecureStats SecureTransport::stats() const {
    const secure::Vault& vault = *impl_->vault;
    SecureStats stats = vault.stats;
    stats.bulletins = vault.identity ? vault.identity->trust.bulletins().size() : 0;
    return stats;
}

std::vector<Refusal> SecureTransport::take_refusals() {
    return impl_->vault->take_refusals();
}

std::size_t SecureTransport::send(std::span<const Datagram> batch) {
    return impl_->send(batch);
}

std::size_t SecureTransport::recv(std::span<Datagram> batch) {
    return impl_->recv(batch);
}

Time SecureTransport::now() const {
    return impl_->wrapped.now();
}

std::uint64_t SecureTransport::random() {
    return impl_->wrapped.random();
}

std::size_t SecureTransport::max_datagram() const {
    detail::Sealing::announce(*impl_);
    return impl_->max_contents;
}

Endpoint SecureTransport::local_endpoint() const {
    detail::Sealing::announce(*impl_);
    return impl_->wrapped.local_endpoint();
}

int SecureTransport::fd() const {
    detail::Sealing::announce(*impl_);
    return impl_->wrapped.fd();
}

Medium SecureTransport::medium() const {
    detail::Sealing::announce(*impl_);
    return impl_->wrapped.medium() == Medium::Memory ? Medium::Memory : Medium::Sealed;
}

std::size_t SecureTransport::overhead() const {
    return secure::overhead + impl_->wrapped.overhead();
}

} // namespace taut
