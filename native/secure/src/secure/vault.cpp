#include "secure/vault.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>
#include <iomanip>

#include "secure/libsodium.h"
#include "taut/cipher.h"

namespace taut::secure {
namespace {

using namespace std::chrono_literals;
using Cause = Refusal::Cause;

constexpr std::size_t mark_size = 3;

/// Strangers cause refusals, and must not be able to fill a log with them.
constexpr Duration between_refusals = 10s;
constexpr std::size_t most_refusals = 32;

std::array<std::byte, 8> short_hash(const Secret& key, ByteSpan bytes) {
    std::array<std::byte, crypto_shorthash_BYTES> hash{};
    crypto_shorthash(writable(hash), readable(bytes), bytes.size(), readable(key));
    return hash;
}

/// Over the type, the token, the size and the rest of the seal, which stands for everything else.
std::array<std::byte, 8> mark_of(const Secret& key, ByteSpan packet) {
    std::array<std::byte, 24> covered{};
    wire::Writer out(covered);
    out.bytes(packet.first(5));
    out.u16(static_cast<std::uint16_t>(packet.size()));
    out.bytes(packet.last(detail::seal_size).first(detail::seal_size - mark_size));
    return short_hash(key, covered);
}

/// A slip of the hand must not add lines to a key file, nor keys to a file that others can read.
detail::Descriptor open_key_log(const std::filesystem::path& path) {
    const std::string failure = "cannot write the key log " + path.string();
    detail::Descriptor log(detail::checked(
        open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600), failure));
    if (std::filesystem::is_regular_file(path)) {
        std::string first_word;
        std::ifstream(path) >> std::setw(16) >> first_word;
        if (!first_word.empty() && first_word != "ENVELOPE") {
            throw std::invalid_argument(path.string() + " exists, and is not a key log");
        }
        detail::checked(fchmod(log.get(), 0600), failure);
    }
    return log;
}

} // namespace

bool Throttle::admits(Time now, ByteSpan packet) {
    constexpr Duration cost = 2ms;
    constexpr Duration burst = 256 * cost;
    constexpr Duration before_repeat = 20ms;
    const std::uint64_t hash = wire::Reader(short_hash(key_, packet)).u64();
    Recent& recent = recent_[hash % recent_.size()];
    if ((recent.hash == hash && now < recent.until) || paid_until_ >= now + burst) {
        return false;
    }
    recent = {hash, now + before_repeat};
    paid_until_ = std::max(paid_until_, now) + cost;
    return true;
}

Vault::Vault(Keyring keys, std::optional<IdentityFile> own, SecureOptions chosen)
    : options(std::move(chosen)), identity(std::move(own)), keyring_(keys) {
    if (!options.key_log.empty()) {
        key_log_ = open_key_log(options.key_log);
    }
    set_keyring(std::move(keys));
    if (identity) {
        if (!options.bulletin_file.empty()) {
            identity->bulletin_file = std::filesystem::absolute(options.bulletin_file);
        }
        load_bulletins();
    }
}

void Vault::set_keyring(Keyring keys) {
    keyring_ = std::move(keys);
    ++keyring_version_;
    for (const Keyring::Entry& key : keyring_.entries()) {
        std::string label = "ENVELOPE ";
        append_hex(label, key.id);
        log_key(std::move(label), key.cipher);
    }
}

void Vault::seal_envelope(ByteSpan contents, std::span<std::byte> envelope) {
    // Each run counts up from a fresh draw of the kernel's. With nothing kept between runs, there
    // is nothing for a restart, a fork or another node to repeat.
    if (!nonce_) {
        randombytes_buf(nonce_.emplace().data(), sizeof(Nonce));
    }
    keyring_.seal(contents, *nonce_, envelope);
    sodium_increment(writable(*nonce_), nonce_->size());
    ++stats.sealed;
}

ByteSpan Vault::open_envelope(ByteSpan envelope, std::span<std::byte> room) {
    const Verdict verdict = keyring_.open(envelope, room);
    count(verdict, envelope);
    return room.first(is_opened(verdict) ? envelope.size() - overhead : 0);
}

void Vault::count(Verdict verdict, ByteSpan envelope) {
    if (is_opened(verdict)) {
        ++stats.opened;
        stats.opened_by_other_key += verdict == Verdict::OpenedByOtherKey ? 1 : 0;
    } else if (verdict == Verdict::Unsealed) {
        ++stats.unsealed;
        stats.last_unsealed = source;
        tell({Cause::Unsealed, source, "it sends without a key or an identity", true});
    } else if (verdict == Verdict::Invalid) {
        ++stats.invalid;
    } else {
        ++stats.unknown_key;
        stats.last_unknown_key = source;
        const bool has_identity = envelope.front() == fleet_marker;
        std::string text = has_identity ? "it has an identity of fleet " : "it seals with key ";
        append_hex(text, envelope.subspan(id_offset, sizeof(KeyId)));
        if (!identity) {
            tell({Cause::UnknownKey, source, text + ", which is not among this end's keys", true});
        } else if (has_identity) {
            tell({Cause::OtherAuthority, source, text + ", from another authority", true});
        } else {
            tell(
                {Cause::WeakerMode, source, text + ", and this end accepts only identities", true});
        }
    }
}

void Vault::mark(std::span<std::byte> packet) const {
    const auto mark = mark_of(keyring_.entries().front().mark, packet);
    std::copy_n(mark.begin(), mark_size, packet.last(mark_size).begin());
}

std::optional<std::size_t> Vault::marker_of(ByteSpan packet) const {
    for (std::size_t i = 0; i < keyring_.entries().size(); ++i) {
        const auto mark = mark_of(keyring_.entries()[i].mark, packet);
        if (sodium_memcmp(mark.data(), packet.last(mark_size).data(), mark_size) == 0) {
            return i;
        }
    }
    return std::nullopt;
}

void Vault::refuse(Cause cause, std::string_view what, std::string_view name) {
    if (cause == Cause::Replayed) {
        ++stats.replayed;
    } else {
        ++(cause == Cause::Altered || !identity ? stats.invalid : stats.distrusted);
    }
    tell({cause, source, name.empty() ? std::string(what) : std::string(what) + in_quotes(name)});
}

void Vault::tell(Refusal refusal) {
    Time& quiet_until =
        quiet_until_.try_emplace({refusal.cause, refusal.from_outsider}, Time::min()).first->second;
    if (now >= quiet_until) {
        quiet_until = now + between_refusals;
        if (refusals_.size() == most_refusals) {
            refusals_.erase(refusals_.begin());
        }
        refusals_.push_back(std::move(refusal));
    }
}

bool Vault::admits(const Holder& holder, std::string_view name) {
    const Standing standing = identity->trust.standing_of(holder);
    if (standing == Standing::Good) {
        return true;
    }
    const std::string whose = name.empty() ? "its identity" : "the identity of " + in_quotes(name);
    if (standing == Standing::OtherAuthority) {
        refuse(Cause::OtherAuthority, whose + " is from an authority that is not known here");
    } else {
        refuse(Cause::Revoked,
               whose + (standing == Standing::Revoked ? " is revoked"
                                                      : " is from an authority that is retired"));
    }
    return false;
}

void Vault::learn(std::span<const Bulletin> bulletins) {
    const std::size_t before = unsaved_.size();
    for (const Bulletin& bulletin : bulletins) {
        if (identity->trust.add(bulletin) == Trust::Effect::Learnt) {
            unsaved_.push_back(bulletin);
        }
    }
    if (unsaved_.size() == before) {
        return;
    }
    stats.bulletins_shared = false;
    warn_if_put_out();
    try {
        if (!identity->bulletin_file.empty()) {
            // On a line of their own, even if a crash has cut the last one short.
            write_private(identity->bulletin_file, "\n" + bulletin_lines(unsaved_),
                          Writing::Append);
        }
        unsaved_.clear();
    } catch (const std::system_error& error) {
        tell({Cause::Storage, std::nullopt,
              std::string(error.what()) +
                  "; a restart will forget revocations until it is told again"});
    }
}

/// A bad line is passed over, since the fleet will tell it again and a robot must still start.
void Vault::load_bulletins() {
    const std::filesystem::path& path = identity->bulletin_file;
    if (!path.empty() && std::filesystem::exists(path)) {
        const std::string name = "bulletin file " + path.string();
        const FileText file(path, largest_identity_file, name);
        std::string_view text = file.text();
        for (std::size_t number = 1; !text.empty(); ++number) {
            try {
                const std::string_view line = take_line(text);
                if (!line.empty() &&
                    add_bulletin(identity->trust,
                                 Line(line, name + ", line " + std::to_string(number)))) {
                    stats.bulletins_shared = false;
                }
            } catch (const std::invalid_argument& error) {
                tell({Cause::Storage, std::nullopt, error.what()});
            }
        }
    }
    warn_if_put_out();
}

void Vault::warn_if_put_out() {
    const Holder own = identity->certificate.holder(identity->name);
    if (identity->trust.standing_of(own) != Standing::Good && !std::exchange(was_put_out_, true)) {
        refusals_.push_back({Cause::Revoked, std::nullopt,
                             "this end's own identity is revoked or retired: it needs a new one"});
    }
}

void Vault::log_key(std::string label, ByteSpan key) {
    if (logs_keys()) {
        append_hex(label += ' ', key);
        label += '\n';
        // A debugging aid that fails must not stop the traffic.
        [[maybe_unused]] const auto written = write(key_log_.get(), label.data(), label.size());
    }
}

} // namespace taut::secure
