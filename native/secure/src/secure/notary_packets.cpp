#include "secure/guard.h"

namespace taut::secure {
namespace {

/// A packet's last byte says what precedes it.
enum class Ending : std::uint8_t {
    Open = 0,
    Sealed = 1, ///< A tag, a `u64` nonce, and how many bytes at the start are clear.
    Signed = 2, ///< A signature.
    SignedAfterSuccession = 3,
};

constexpr std::size_t after_sealed_text = 8 + 1 + 1;
constexpr std::size_t succession_size = 1 + 2 + sizeof(PublicKey) + sizeof(Signature);

/// The sealed text ends with bulletins, their `u16` size, and a `u32` digest of all the sender's.
constexpr std::size_t after_page = 2 + 4;
constexpr std::size_t largest_page = detail::Notary::most_overhead - detail::Notary::seal_overhead;

static_assert(detail::Notary::seal_overhead == after_page + tag_size + after_sealed_text);
static_assert(detail::Notary::signature_overhead == succession_size + sizeof(Signature) + 1);

constexpr std::size_t most_pairs = 16'384;
constexpr Duration between_rounds = std::chrono::seconds(2);

Ending ending_of(ByteSpan packet) {
    return packet.empty() ? Ending::Open : static_cast<Ending>(packet.back());
}

/// Gives what the packet has in the clear, which is nothing if it is malformed.
ByteSpan clear_part(ByteSpan packet) {
    const auto less = [&](std::size_t size) {
        return packet.first(packet.size() - std::min(size, packet.size()));
    };
    switch (ending_of(packet)) {
    case Ending::Open:
        return less(1);
    case Ending::Signed:
        return less(sizeof(Signature) + 1);
    case Ending::SignedAfterSuccession:
        return less(detail::Notary::signature_overhead);
    case Ending::Sealed:
        const ByteSpan most = less(detail::Notary::seal_overhead);
        const std::size_t clear =
            most.empty() ? 0 : std::to_integer<std::size_t>(packet.last(2)[0]);
        return clear <= most.size() ? most.first(clear) : ByteSpan{};
    }
    return {};
}

} // namespace

Secret LifeNotary::packet_hash(ByteSpan packet) const {
    return hash_of("taut packet 1", {bytes_in(guard_.cluster()), packet});
}

LifeNotary::Pair* LifeNotary::pair_with(const Signer& member) {
    const PublicKey other = Proof(member.proof).life_key;
    if (const auto found = pairs_.find(other); found != pairs_.end()) {
        return &found->second;
    }
    const std::optional<Secret> shared = life_keys_.agree(other);
    if (!shared) {
        return nullptr;
    }
    if (pairs_.size() == most_pairs) {
        pairs_.clear(); // Nothing in them is needed for safety, and the keys can be made again.
    }
    Pair& pair = pairs_[other];
    pair.sending = hash_of("taut pair 1", {*shared, life_keys_.key, other});
    pair.receiving = hash_of("taut pair 1", {*shared, other, life_keys_.key});
    vault_.log_key("GOSSIP to " + in_quotes(member.name), pair.sending);
    vault_.log_key("GOSSIP from " + in_quotes(member.name), pair.receiving);
    return &pair;
}

std::size_t LifeNotary::seal(std::span<std::byte> buffer, std::size_t size, std::size_t clear,
                             const Signer& to, bool with_bulletins) {
    assert(clear <= size && clear <= UINT8_MAX);
    Pair* const pair = pair_with(to);
    if (pair == nullptr || !trusts(to) || !guard_.may_seal()) {
        return leave_open(buffer, clear);
    }
    wire::Writer out(buffer.subspan(size));
    if (with_bulletins) {
        write_page(out, *pair);
    }
    out.u16(static_cast<std::uint16_t>(out.size()));
    out.u32(own_.trust.digest());
    out.take(tag_size);
    Aead(Algorithm::ChaCha20Poly1305, pair->sending)
        .seal({++packets_sealed_}, buffer.first(clear),
              buffer.first(size + out.size()).subspan(clear));
    out.u64(packets_sealed_);
    out.u8(static_cast<std::uint8_t>(clear));
    out.u8(static_cast<std::uint8_t>(Ending::Sealed));
    return size + out.size();
}

std::size_t LifeNotary::sign(std::span<std::byte> buffer, std::size_t size) {
    wire::Writer out(buffer.subspan(size));
    const Bytes before = succession();
    const bool has_succession = before.size() == succession_size;
    if (has_succession) {
        out.bytes(before);
    }
    out.bytes(own_.keys.sign(packet_hash(buffer.first(size))));
    out.u8(
        static_cast<std::uint8_t>(has_succession ? Ending::SignedAfterSuccession : Ending::Signed));
    return size + out.size();
}

std::size_t LifeNotary::leave_open(std::span<std::byte> buffer, std::size_t size) {
    buffer[size] = static_cast<std::byte>(Ending::Open);
    return size + 1;
}

ByteSpan LifeNotary::preview(ByteSpan packet) {
    const ByteSpan clear = clear_part(packet);
    const Ending ending = ending_of(packet);
    // Only a signature costs time, and that may be one in a record.
    if (clear.empty() || (ending < Ending::Signed && clear.size() < proof_size)) {
        return clear;
    }
    if (!vault_.signatures.admits(vault_.now, packet)) {
        ++vault_.stats.throttled;
        return {};
    }
    if (ending == Ending::SignedAfterSuccession) {
        wire::Reader in(packet.subspan(clear.size()));
        if (const std::optional<Bulletin> bulletin = read_succession(in)) {
            vault_.learn({&*bulletin, 1});
        }
    }
    return clear;
}

std::optional<ByteSpan> LifeNotary::authenticate(ByteSpan packet, const Signer& from) {
    const Certificate certificate = Proof(from.proof).certificate;
    if (!vault_.admits(certificate.holder(from.name), from.name)) {
        return std::nullopt;
    }
    const ByteSpan clear = clear_part(packet);
    const Ending ending = clear.empty() ? Ending::Open : ending_of(packet);
    std::optional<ByteSpan> whole;
    if (ending == Ending::Sealed) {
        whole = unseal(packet, from);
    } else if (ending != Ending::Open &&
               is_signed(packet_hash(clear),
                         packet.last(sizeof(Signature) + 1).first(sizeof(Signature)),
                         certificate.key)) {
        whole = clear;
    }
    if (!whole) {
        vault_.refuse(Refusal::Cause::Altered, "a packet was forged or altered, in the name of ",
                      from.name);
    }
    return whole;
}

std::optional<ByteSpan> LifeNotary::unseal(ByteSpan packet, const Signer& from) {
    const ByteSpan clear = clear_part(packet);
    const ByteSpan sealed = packet.first(packet.size() - after_sealed_text).subspan(clear.size());
    const std::uint64_t nonce = wire::Reader(packet.last(after_sealed_text)).u64();
    opened_.assign(clear.begin(), clear.end());
    opened_.resize(clear.size() + sealed.size() - tag_size);
    Pair* const pair = pair_with(from);
    if (pair == nullptr ||
        !Aead(Algorithm::ChaCha20Poly1305, pair->receiving)
             .open({nonce}, clear, sealed, std::span(opened_).subspan(clear.size()))) {
        return std::nullopt;
    }
    const ByteSpan text = ByteSpan(opened_).first(opened_.size() - after_page);
    wire::Reader ending(ByteSpan(opened_).last(after_page));
    const std::size_t page_size = ending.u16();
    if (page_size > std::min(largest_page, text.size() - clear.size())) {
        return std::nullopt;
    }
    if (nonce > pair->highest_heard) {
        pair->highest_heard = nonce;
        pair->digest = ending.u32();
        pair->offered_page = page_size > 0;
        std::vector<Bulletin> page;
        for (wire::Reader in(text.last(page_size)); !in.empty();) {
            if (Bulletin bulletin = Bulletin::read(in); in.ok()) {
                page.push_back(std::move(bulletin));
            }
        }
        vault_.learn(page);
        vault_.stats.bulletins_shared |= pair->digest == own_.trust.digest();
    }
    return text.first(text.size() - page_size);
}

/// Two members whose digests differ send pages in turn, until they agree or have sent everything.
bool LifeNotary::owes_bulletins(const Signer& member) {
    Pair* const pair = pair_with(member);
    if (pair == nullptr) {
        return false;
    }
    if (pair->digest == own_.trust.digest()) {
        return pair->offered_page; // An empty page tells it that it can stop.
    }
    const std::size_t count = own_.trust.bulletins().size();
    if (pair->round_of != bulletins_learnt() || pair->last_page + between_rounds <= vault_.now) {
        pair->round_of = bulletins_learnt();
        pair->in_round = false;
        pair->sent = 0;
    }
    return pair->sent < count || pair->offered_page;
}

/// A round starts with the newest, and goes on from a place that differs each time. So a few lost
/// pages hold nothing back for long.
void LifeNotary::write_page(wire::Writer& out, Pair& pair) {
    const std::vector<Bulletin>& all = own_.trust.bulletins();
    pair.offered_page = false;
    if (pair.digest == own_.trust.digest() || pair.sent >= all.size()) {
        return;
    }
    if (!std::exchange(pair.in_round, true)) {
        out.bytes(all.back().bytes());
        pair.next = wire::Reader(hash_of("taut round 1", {little_endian(packets_sealed_)})).u32();
    }
    for (; pair.sent < all.size(); ++pair.sent, ++pair.next) {
        const Bytes bytes = all[(pair.next %= all.size())].bytes();
        if (out.size() + bytes.size() > largest_page) {
            break;
        }
        out.bytes(bytes);
    }
    pair.last_page = vault_.now;
}

} // namespace taut::secure
