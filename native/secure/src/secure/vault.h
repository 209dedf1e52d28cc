#pragma once

#include "descriptor.h"
#include "secure/envelope.h"
#include "secure/identity_files.h"

namespace taut::secure {

/// Bounds the time that first packets can take, in a fixed amount of memory.
class Throttle {
public:
    /// A repeat of a packet is turned away for a moment, and costs nothing. So one recording,
    /// however often it is played, keeps nobody out.
    bool admits(Time now, ByteSpan packet);

private:
    struct Recent {
        std::uint64_t hash = 0;
        Time until = Time::min();
    };

    Secret key_ = Secret::random();
    std::array<Recent, 256> recent_{};
    Time paid_until_ = Time::min();
};

/// All that a `SecureTransport` shares with the guards that it hands out.
class Vault {
public:
    Vault(Keyring keys, std::optional<IdentityFile> own, SecureOptions chosen);

    const Keyring& keyring() const { return keyring_; }
    std::uint64_t keyring_version() const { return keyring_version_; }
    void set_keyring(Keyring keys);

    void begin_run() { nonce_.reset(); }
    void seal_envelope(ByteSpan contents, std::span<std::byte> envelope);
    ByteSpan open_envelope(ByteSpan envelope, std::span<std::byte> room);

    /// A sealed packet ends with a short code under a shared key. Junk that lacks it draws no
    /// reply.
    void mark(std::span<std::byte> packet) const;

    /// Which of the keys has marked it.
    std::optional<std::size_t> marker_of(ByteSpan packet) const;

    /// Counts it, and tells the operator of `source` unless that cause has come up lately.
    void refuse(Refusal::Cause cause, std::string_view what, std::string_view name = {});
    std::vector<Refusal> take_refusals() { return std::exchange(refusals_, {}); }

    /// Whether an identity stands, with a refusal if not. `name` is for that, and may be empty.
    bool admits(const Holder& holder, std::string_view name);

    /// Takes in bulletins, and keeps those that are news.
    void learn(std::span<const Bulletin> bulletins);
    void load_bulletins();

    bool logs_keys() const { return key_log_.get() >= 0; }
    void log_key(std::string label, ByteSpan key);

    const SecureOptions options;
    std::optional<IdentityFile> identity;
    SecureStats stats;
    Throttle hellos;
    Throttle signatures;
    Time now{};
    Endpoint source; ///< Of the datagram in hand.

private:
    void count(Verdict verdict, ByteSpan envelope);
    void tell(Refusal refusal);
    void warn_if_put_out();

    Keyring keyring_;
    std::uint64_t keyring_version_ = 0;
    std::optional<Nonce> nonce_;
    std::vector<Refusal> refusals_;
    std::map<std::pair<Refusal::Cause, bool>, Time> quiet_until_;
    std::vector<Bulletin> unsaved_;
    bool was_put_out_ = false;
    detail::Descriptor key_log_;
};

} // namespace taut::secure
