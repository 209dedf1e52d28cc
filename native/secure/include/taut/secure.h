#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "taut/identity.h"
#include "taut/transport.h"

namespace taut {

namespace secure {
class Keyring;
}

/// A pre-shared key. Each copy wipes itself when it is destroyed.
class Key {
public:
    static Key generate();

    /// `secret` must be random. A password is not a key.
    explicit Key(std::span<const std::byte, 32> secret);
    Key(const Key&) = default;
    Key& operator=(const Key&) = default;
    ~Key();

    /// Eight hex digits that name the key in files and on the wire. Not a secret.
    std::string id() const;

    /// The key's line in a key file, without the line end. It holds the secret.
    std::string to_string() const;

private:
    friend class secure::Keyring;
    std::array<std::byte, 32> secret_{};
};

/// The keys in a key file's text, in order: 1 to 16 of them. Throws `std::invalid_argument`, whose
/// message names the line and the cause, and never quotes the text.
std::vector<Key> parse_keys(std::string_view text);

/// Likewise, and throws `std::system_error` if the file cannot be read.
std::vector<Key> read_key_file(const std::filesystem::path& path);

/// Counts of datagrams, for the life of the transport.
struct SecureStats {
    std::uint64_t sealed = 0;
    std::uint64_t too_long = 0; ///< Not sent, being longer than `max_datagram()`.

    std::uint64_t opened = 0;
    std::uint64_t opened_by_other_key = 0; ///< Of those, by a key that is not the first.

    std::uint64_t unknown_key = 0; ///< Refused: sealed with a key that this side lacks.
    std::uint64_t unsealed = 0;    ///< Refused: plain taut, as from a peer that has no key.
    std::uint64_t invalid = 0;     ///< Refused: forged, damaged, or not taut's.

    std::uint64_t distrusted = 0; ///< Packets or records refused for the identity behind them.
    std::uint64_t replayed = 0;   ///< Membership packets refused as having come before.
    std::uint64_t throttled = 0;  ///< First packets that were not examined, as in a flood.

    std::uint64_t connections = 0;
    std::uint64_t connections_with_aes = 0;
    std::uint64_t rekeys = 0; ///< Of what this side sends.

    /// The bulletins in force here, and whether some member has shown that it has the same.
    std::size_t bulletins = 0;
    bool bulletins_shared = false;

    /// Where the latest of each came from. Anybody can fake these, so they are only hints.
    std::optional<Endpoint> last_unknown_key = std::nullopt;
    std::optional<Endpoint> last_unsealed = std::nullopt;
};

/// Something that the operator should know.
struct Refusal {
    enum class Cause : std::uint8_t {
        UnknownKey,     ///< Under a shared key: the peer has another, or an identity.
        Unsealed,       ///< The peer has neither.
        WeakerMode,     ///< It offers a shared key in place of an identity, or no key exchange.
        OtherAuthority, ///< Its identity is of another fleet.
        WrongName,      ///< It speaks for a member that it is not.
        Revoked,        ///< Or issued by an authority that is retired.
        Replayed,
        Altered,
        Forked,  ///< Another process has gone on with these connections, so this one is silent.
        Storage, ///< Bulletins could not be kept, or some that were kept could not be read.
    };

    Cause cause = Cause::Altered;
    std::optional<Endpoint> source; ///< Anybody can fake it, so it is only a hint.
    std::string text;               ///< One line of printable ASCII, paths aside.

    /// The datagram did not open, so it may be mere noise.
    bool from_outsider = false;
};

struct SecureOptions {
    /// The longest UDP payload once sealed, 237 to 65,507, unless the wrapped transport's is less.
    /// An envelope takes 45 bytes of it. To go above 1,200, raise `Config::max_datagram` as well.
    std::size_t max_datagram = 1200;

    /// False keeps to ChaCha20-Poly1305, even where both ends have AES in hardware.
    bool aes = true;

    /// With an identity: the only name that a `Session` accepts of its peer. Empty for any.
    std::string peer_name{};

    /// With an identity: where bulletins are kept, if not beside its file.
    std::filesystem::path bulletin_file{};

    /// Appends every key in use to this file, with which a capture can be read. For debugging.
    std::filesystem::path key_log{};
};

/// Encrypts and authenticates every datagram of another transport. The `Session` or `Node` above
/// it gives each connection keys of its own, and refuses replays. Not thread-safe.
class SecureTransport final : public UdpTransport {
public:
    /// The first of `keys` seals, and any of them opens. This becomes the one reader of `wrapped`,
    /// which must outlive it. Throws `std::invalid_argument` for a bad option or unless there are 1
    /// to 16 keys, and `std::logic_error` if `wrapped` already has a reader.
    SecureTransport(UdpTransport& wrapped, const std::vector<Key>& keys,
                    const SecureOptions& options = {});

    /// Likewise, for one member of a fleet. A `Node` on it must have the identity's name.
    SecureTransport(UdpTransport& wrapped, const Identity& identity,
                    const SecureOptions& options = {});
    ~SecureTransport() override;

    /// Replaces the shared keys, without disturbing any connection. If it throws, the old ones
    /// stay.
    void set_keys(const std::vector<Key>& keys);

    /// With an identity: takes lines from an `Authority`, which a `Node` then spreads. Gives how
    /// many were news. If one is bad, it throws `std::invalid_argument` and takes none.
    std::size_t add_bulletins(std::string_view text);

    /// With an identity: reads the bulletin file again, for lines that others have added.
    void reload_bulletins();

    SecureStats stats() const;

    /// What has come up since the last call. Each cause comes at most once in 10 s.
    std::vector<Refusal> take_refusals();

    std::size_t send(std::span<const Datagram> batch) override;

    /// A refused datagram keeps its place in `batch`, with no bytes. So a flood of forgeries counts
    /// against the reader's limit on work, and is never mistaken for an empty queue.
    std::size_t recv(std::span<Datagram> batch) override;

    Time now() const override;
    std::uint64_t random() override;
    std::size_t max_datagram() const override;
    Endpoint local_endpoint() const override;
    int fd() const override;
    Medium medium() const override;
    std::size_t overhead() const override;

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace taut
