#pragma once

#include <map>

#include "secure/primitives.h"
#include "wire/bytes.h"

namespace taut::secure {

/// A fleet's authorities form one line, each named by the one before. This is a place in it.
using AuthorityIndex = std::uint8_t;

/// Rises each time that a name is revoked, so that the name can be issued again.
using Generation = std::uint32_t;

/// All that decides whether an identity still stands.
struct Holder {
    Digest name{};
    Generation generation = 0;
    AuthorityIndex authority = 0;

    static constexpr std::size_t size = 21;
    static Holder read(wire::Reader& in);
    Bytes bytes() const;
};

/// An authority's word that a key has a name. The name travels apart.
struct Certificate {
    AuthorityIndex authority = 0;
    Generation generation = 0;
    PublicKey key{};
    Signature signature{};

    static constexpr std::size_t size = 101;
    static Certificate read(wire::Reader& in);
    Bytes bytes() const;

    Secret signed_hash(const PublicKey& root, std::string_view name) const;
    Holder holder(std::string_view name) const;
};

/// What an authority tells its fleet. No bulletin has a date, and none is ever taken back.
struct Bulletin {
    enum class Kind : std::uint8_t {
        Revocation = 1, ///< Of `name`, up to `generation`, from this authority or an earlier one.
        Succession = 2, ///< The next authority has the key `successor`.
        Retirement = 3, ///< What earlier authorities issued no longer stands.
    };

    Kind kind = Kind::Revocation;
    AuthorityIndex authority = 0;
    Generation generation = 0;
    std::string name{};
    PublicKey successor{};
    Signature signature{};

    static Bulletin read(wire::Reader& in);
    Bytes bytes() const;

    Secret signed_hash(const PublicKey& root) const;
};

enum class Standing : std::uint8_t { Good, OtherAuthority, Retired, Revoked };

/// What follows from a fleet's first authority and a set of bulletins, whatever their order.
class Trust {
public:
    /// For each authority.
    static constexpr std::size_t most_revocations = 4096;
    static constexpr std::size_t most_authorities = 255;

    explicit Trust(const PublicKey& root) : authorities_{root} {}

    enum class Effect : std::uint8_t { Learnt, Known, Refused };
    Effect add(const Bulletin& bulletin);

    const PublicKey& root() const { return authorities_.front(); }
    const std::vector<PublicKey>& authorities() const { return authorities_; }

    /// It takes a `Good` holder and a certificate that is signed to be believed.
    Standing standing_of(const Holder& holder) const;
    bool has_signed(const Certificate& certificate, std::string_view name) const;

    /// The highest generation of that name that is revoked, by `authority` or a later one.
    std::optional<Generation> revoked_up_to(const Digest& name, AuthorityIndex authority) const;

    /// What a member that knows only the authority before this one needs, while such members stand.
    const Bulletin* introduction_of(AuthorityIndex authority) const;

    /// In the order learnt, less those that a later one has outdone.
    const std::vector<Bulletin>& bulletins() const { return bulletins_; }

    /// Equal where the bulletins are.
    std::uint32_t digest() const { return digest_; }
    std::uint64_t learnt() const { return learnt_; }

private:
    bool is_news(const Bulletin& bulletin) const;
    bool has_room_for(const Bulletin& bulletin) const;
    void toggle_in_digest(const Bulletin& bulletin);

    std::vector<PublicKey> authorities_;
    AuthorityIndex first_standing_ = 0;
    std::map<std::pair<Digest, AuthorityIndex>, Generation> revoked_;
    std::vector<Bulletin> bulletins_;
    std::uint32_t digest_ = 0;
    std::uint64_t learnt_ = 0;
};

Digest name_digest(std::string_view name);

/// A name of 1 to 128 bytes, after its length.
Bytes name_bytes(std::string_view name);
std::string_view read_name(wire::Reader& in);

} // namespace taut::secure
