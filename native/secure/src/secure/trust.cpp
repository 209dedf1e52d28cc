#include "secure/trust.h"

#include <utility>

#include "taut/member.h"

namespace taut::secure {

Digest name_digest(std::string_view name) {
    return digest_of("taut name 1", {bytes_in(name)});
}

Bytes name_bytes(std::string_view name) {
    return joined({little_endian(static_cast<std::uint8_t>(name.size())), bytes_in(name)});
}

std::string_view read_name(wire::Reader& in) {
    const std::string_view name = text_in(in.bytes(in.u8()));
    in.require(!name.empty() && name.size() <= max_name_size);
    return name;
}

Holder Holder::read(wire::Reader& in) {
    return {array_of<Digest>(in.bytes(sizeof(Digest))), in.u32(), in.u8()};
}

Bytes Holder::bytes() const {
    return joined({name, little_endian(generation), little_endian(authority)});
}

Certificate Certificate::read(wire::Reader& in) {
    return {in.u8(), in.u32(), array_of<PublicKey>(in.bytes(sizeof(PublicKey))),
            array_of<Signature>(in.bytes(sizeof(Signature)))};
}

Bytes Certificate::bytes() const {
    return joined({little_endian(authority), little_endian(generation), key, signature});
}

Secret Certificate::signed_hash(const PublicKey& root, std::string_view name) const {
    return hash_of("taut certificate 1",
                   {root, bytes_in(name), ByteSpan(bytes()).first(size - sizeof(Signature))});
}

Holder Certificate::holder(std::string_view name) const {
    return {name_digest(name), generation, authority};
}

Bulletin Bulletin::read(wire::Reader& in) {
    Bulletin bulletin{static_cast<Kind>(in.u8()), in.u8()};
    if (bulletin.kind == Kind::Revocation) {
        bulletin.generation = in.u32();
        bulletin.name = read_name(in);
    } else if (bulletin.kind == Kind::Succession) {
        bulletin.successor = array_of<PublicKey>(in.bytes(sizeof(PublicKey)));
    } else {
        in.require(bulletin.kind == Kind::Retirement);
    }
    bulletin.signature = array_of<Signature>(in.bytes(sizeof(Signature)));
    return bulletin;
}

Bytes Bulletin::bytes() const {
    Bytes bytes{static_cast<std::byte>(kind), std::byte{authority}};
    if (kind == Kind::Revocation) {
        append(bytes, joined({little_endian(generation), name_bytes(name)}));
    } else if (kind == Kind::Succession) {
        append(bytes, successor);
    }
    append(bytes, signature);
    return bytes;
}

Secret Bulletin::signed_hash(const PublicKey& root) const {
    const Bytes all = bytes();
    return hash_of("taut bulletin 1", {root, ByteSpan(all).first(all.size() - sizeof(Signature))});
}

Trust::Effect Trust::add(const Bulletin& bulletin) {
    if (bulletin.authority >= authorities_.size()) {
        return Effect::Refused;
    }
    if (!is_news(bulletin)) {
        const bool forks = bulletin.kind == Bulletin::Kind::Succession &&
                           bulletin.successor != authorities_[bulletin.authority + 1U];
        return forks ? Effect::Refused : Effect::Known;
    }
    if (!is_signed(bulletin.signed_hash(root()), bulletin.signature,
                   authorities_[bulletin.authority]) ||
        !has_room_for(bulletin)) {
        return Effect::Refused;
    }
    if (bulletin.kind == Bulletin::Kind::Revocation) {
        revoked_[{name_digest(bulletin.name), bulletin.authority}] = bulletin.generation;
    } else if (bulletin.kind == Bulletin::Kind::Succession) {
        authorities_.push_back(bulletin.successor);
    } else {
        first_standing_ = bulletin.authority;
    }
    const auto outdone = std::ranges::find_if(bulletins_, [&](const Bulletin& held) {
        return held.kind == bulletin.kind && held.name == bulletin.name &&
               (held.kind == Bulletin::Kind::Retirement || held.authority == bulletin.authority);
    });
    if (outdone != bulletins_.end()) {
        toggle_in_digest(*outdone);
        bulletins_.erase(outdone);
    }
    toggle_in_digest(bulletins_.emplace_back(bulletin));
    ++learnt_;
    return Effect::Learnt;
}

bool Trust::is_news(const Bulletin& bulletin) const {
    if (bulletin.kind == Bulletin::Kind::Succession) {
        return bulletin.authority + 1U == authorities_.size();
    }
    if (bulletin.kind == Bulletin::Kind::Retirement) {
        return bulletin.authority > first_standing_;
    }
    const auto held = revoked_.find({name_digest(bulletin.name), bulletin.authority});
    return held == revoked_.end() || held->second < bulletin.generation;
}

bool Trust::has_room_for(const Bulletin& bulletin) const {
    if (bulletin.kind != Bulletin::Kind::Revocation) {
        return bulletin.kind == Bulletin::Kind::Retirement ||
               authorities_.size() < most_authorities;
    }
    const auto takes_a_place = [&](const Bulletin& held) {
        return held.kind == bulletin.kind && held.authority == bulletin.authority &&
               held.name != bulletin.name;
    };
    return std::cmp_less(std::ranges::count_if(bulletins_, takes_a_place), most_revocations);
}

void Trust::toggle_in_digest(const Bulletin& bulletin) {
    digest_ ^= wire::Reader(bulletin.signed_hash(root())).u32();
}

Standing Trust::standing_of(const Holder& holder) const {
    if (holder.authority >= authorities_.size()) {
        return Standing::OtherAuthority;
    }
    const std::optional<Generation> revoked = revoked_up_to(holder.name, holder.authority);
    if (revoked && *revoked >= holder.generation) {
        return Standing::Revoked;
    }
    return holder.authority < first_standing_ ? Standing::Retired : Standing::Good;
}

bool Trust::has_signed(const Certificate& certificate, std::string_view name) const {
    return certificate.authority < authorities_.size() &&
           is_signed(certificate.signed_hash(root(), name), certificate.signature,
                     authorities_[certificate.authority]);
}

std::optional<Generation> Trust::revoked_up_to(const Digest& name, AuthorityIndex authority) const {
    std::optional<Generation> highest;
    for (auto next = revoked_.lower_bound({name, authority});
         next != revoked_.end() && next->first.first == name; ++next) {
        highest = std::max(highest.value_or(0), next->second);
    }
    return highest;
}

const Bulletin* Trust::introduction_of(AuthorityIndex authority) const {
    if (authority <= first_standing_) {
        return nullptr;
    }
    const auto found = std::ranges::find_if(bulletins_, [&](const Bulletin& held) {
        return held.kind == Bulletin::Kind::Succession && held.authority + 1 == authority;
    });
    return found != bulletins_.end() ? &*found : nullptr;
}

} // namespace taut::secure
