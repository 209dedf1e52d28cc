#pragma once

// What `taut::secure` needs of the core. Programs use `SecureTransport`, and none of this.
//
// The core has no cryptography of its own. A `Cipher` belongs to a transport, a `Guard` to one
// `Session` or `Node`, a `KeyExchange` to one of its peers, and a `Notary` to a node's membership.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "taut/transport.h"

namespace taut::detail {

/// The least that a transport may leave for a datagram.
inline constexpr std::size_t least_max_datagram = 128;

/// The same where it is sealed, since the handshake is longer.
inline constexpr std::size_t least_sealed_datagram = 192;

/// What ends a connection's sealed packet, in place of the checksum.
inline constexpr std::size_t seal_size = 20;

/// In the first byte of such a packet.
inline constexpr std::byte sealed_flag{0x80};

/// Whether it has the form of such a packet.
bool is_sealed_packet(ByteSpan packet);

/// Only a guess, for counters: the checksum would settle it, but needs the cluster's name.
bool looks_unsealed(ByteSpan datagram);

/// The keys that one side has with one peer: those of the handshake under way, and those of the
/// connection. Whatever it refuses changes nothing. A view that it gives lasts until the next call.
class KeyExchange {
public:
    /// Names one attempt to connect.
    struct Call {
        std::uint64_t caller_life = 0;
        std::uint32_t caller_token = 0;
        std::uint32_t callee_token = 0;
    };

    /// A Hello or a Welcome.
    struct Offer {
        std::uint64_t life = 0;
        ByteSpan header; ///< The fields that the keys are to depend on.
        ByteSpan attachment;
    };

    /// An Ack, Numbered or Opening packet.
    struct Packet {
        std::size_t header_size = 0;
        std::uint64_t number = 0;
        bool is_ack = false; ///< Acks are numbered apart.

        /// Only to open an Opening.
        ByteSpan ticket{};
        Call call{};
        bool begins_connection = false;
    };

    virtual ~KeyExchange() = default;

    /// The peer is a member, so any identity that it shows must have this name.
    virtual void expect_member(std::string_view name) = 0;

    /// Each `write` gives an attachment, and `write_welcome` must follow a good `read_hello`.
    virtual ByteSpan write_hello(ByteSpan header) = 0;
    virtual bool read_hello(const Offer& hello) = 0;
    virtual ByteSpan write_welcome(ByteSpan header, const Call& call, bool is_present) = 0;
    virtual bool read_welcome(const Offer& welcome) = 0;

    /// The token on offer has come back, in the Welcome or Opening just read. With `connects`, that
    /// packet's keys become the connection's.
    virtual void conclude(bool connects) = 0;
    virtual void disconnect() = 0;

    /// What this side's Openings must carry: the callee keeps nothing, and finds its keys in this.
    /// It lasts as long as the connection.
    virtual const std::vector<std::byte>& ticket() const = 0;

    /// Encrypts in place. `bytes` ends with room for the seal.
    virtual void seal(const Packet& packet, std::span<std::byte> bytes) = 0;

    /// Follows `Guard::is_marked` of the same bytes.
    virtual bool open(const Packet& packet, ByteSpan bytes, std::span<std::byte> frames) = 0;
};

/// Under identities: signs and checks what members say, where there is no connection.
class Notary {
public:
    /// A member as its own record shows it.
    struct Signer {
        std::string_view name;
        std::string_view proof; ///< From `sign_record`, and once passed by `check_record`.
    };

    struct Claim {
        std::string_view name;
        std::uint64_t life = 0;
        ByteSpan statement;              ///< What every record of the member's repeats.
        std::optional<ByteSpan> details; ///< What only some records carry.
    };

    static constexpr std::size_t proof_size = 221;

    /// The most that `seal` adds without bulletins, and that anything adds.
    static constexpr std::size_t seal_overhead = 32;
    static constexpr std::size_t signature_overhead = 164;
    static constexpr std::size_t most_overhead = 352;

    virtual std::string_view name() const = 0;
    virtual std::string sign_record(const Claim& own) = 0;
    virtual bool check_record(const Claim& claim, std::string_view proof) = 0;

    /// False once its identity is revoked.
    virtual bool trusts(const Signer& member) = 0;

    /// Each of these three ends the `size` bytes of packet in `buffer`, and gives the new size.
    /// `seal` leaves the first `clear` readable, and hides the rest from all but `to`.
    virtual std::size_t seal(std::span<std::byte> buffer, std::size_t size, std::size_t clear,
                             const Signer& to, bool with_bulletins) = 0;
    virtual std::size_t sign(std::span<std::byte> buffer, std::size_t size) = 0;
    virtual std::size_t leave_open(std::span<std::byte> buffer, std::size_t size) = 0;

    /// What can be read of a packet before its sender is known. It proves nothing.
    virtual ByteSpan preview(ByteSpan packet) = 0;

    /// The whole, if `from` sealed or signed it. The view lasts until the next call.
    virtual std::optional<ByteSpan> authenticate(ByteSpan packet, const Signer& from) = 0;

    /// Whether the member may lack bulletins, or waits to be asked for more of its own.
    virtual bool owes_bulletins(const Signer& member) = 0;

    /// Rises with each bulletin learnt.
    virtual std::uint64_t bulletins_learnt() const = 0;

protected:
    ~Notary() = default;
};

/// The secrets of one life of a `Session` or a `Node`.
class Guard {
public:
    virtual ~Guard() = default;

    /// Under an identity, one that no other identity can claim.
    virtual std::uint64_t life() const = 0;

    virtual std::unique_ptr<KeyExchange> make_exchange() = 0;

    /// Null under a shared key.
    virtual Notary* notary() = 0;

    /// Says that the program has had control since the last seal, and so may have forked.
    virtual void begin_run(Time now) = 0;

    /// Says where what follows came from, for the operator.
    virtual void begin_datagram(Time now, const Endpoint& source) = 0;

    /// Envelopes, for the packets that have no connection's keys.
    virtual std::size_t envelope_overhead() const = 0;
    virtual void seal_envelope(ByteSpan contents, std::span<std::byte> envelope) = 0;

    /// Gives the contents, in `room`, which is as long as the envelope. Empty if it does not open.
    virtual ByteSpan open_envelope(ByteSpan envelope, std::span<std::byte> room) = 0;

    /// Whether a sealed packet comes from an insider, which takes no connection to tell.
    virtual bool is_marked(ByteSpan packet) = 0;

    /// Refusals that only the core can see.
    virtual void note_unsealed_packet() = 0;
    virtual void note_replay() = 0;
};

class Cipher {
public:
    /// The transport that has this cipher, and the one beneath it.
    virtual const UdpTransport& owner() const = 0;
    virtual UdpTransport& carrier() const = 0;

    virtual std::size_t envelope_overhead() const = 0;

    /// The least that its handshake needs of a datagram.
    virtual std::size_t least_datagram() const = 0;

    /// `draw` is all that the guard's life depends on, so that a simulation repeats.
    virtual std::unique_ptr<Guard> make_guard(std::string_view cluster, std::uint64_t draw) = 0;

protected:
    ~Cipher() = default;
};

/// How a reader's transport seals.
struct Sealing {
    Cipher* cipher = nullptr; ///< Null if it does not.

    /// The reader makes the envelopes too, and uses the carrier. Otherwise a transport of the
    /// user's is in between, and every datagram goes through that and gets an envelope after it.
    bool direct = false;

    static Sealing of(const UdpTransport& transport);

    /// A transport that seals calls this from each of its queries. A user's transport around it
    /// knows nothing of ciphers but passes queries on, so `of` finds the cipher by asking them.
    static void announce(Cipher& cipher);
};

} // namespace taut::detail
