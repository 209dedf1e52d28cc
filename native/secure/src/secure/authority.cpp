#include "secure/identity_files.h"
#include "taut/member.h"
#include "taut/secure.h"

namespace taut {
namespace {

using secure::AuthorityFile;
using secure::Bulletin;

constexpr secure::Generation last_generation = UINT32_MAX;

std::filesystem::path ledger_of(const std::filesystem::path& path) {
    return std::filesystem::absolute(path) += ".ledger";
}

void save_authority(AuthorityFile& file, const std::filesystem::path& path) {
    if (path.empty()) {
        return;
    }
    file.ledger = ledger_of(path);
    if (std::filesystem::exists(file.ledger) && !std::filesystem::exists(path)) {
        throw std::invalid_argument(file.ledger.string() + " is left from another authority");
    }
    secure::save_secret(path, file.text());
}

void record_in_ledger(const AuthorityFile& file, const std::string& line) {
    if (!file.ledger.empty()) {
        secure::write_private(file.ledger, "\n" + line, secure::Writing::Append);
    }
}

/// Its place in the line of authorities, which must be the last.
secure::AuthorityIndex present_index(const AuthorityFile& file) {
    if (file.trust.authorities().back() != file.keys.key) {
        throw std::invalid_argument("this authority has been replaced: use its successor");
    }
    return static_cast<secure::AuthorityIndex>(file.trust.authorities().size() - 1);
}

void check_member_name(std::string_view name) {
    if (name.empty() || name.size() > max_name_size) {
        throw std::invalid_argument("a name must have 1 to 128 bytes, not " +
                                    std::to_string(name.size()));
    }
}

/// The generation of what it issues now with that name, or nothing if there can be no more.
std::optional<secure::Generation> next_generation(const AuthorityFile& file,
                                                  std::string_view name) {
    const auto revoked = file.trust.revoked_up_to(secure::name_digest(name), 0);
    if (revoked == last_generation) {
        return std::nullopt;
    }
    return revoked ? *revoked + 1 : 0;
}

/// Signs the bulletin, and gives the trust that follows from it.
secure::Trust trust_after(const AuthorityFile& file, Bulletin& bulletin) {
    bulletin.authority = present_index(file);
    bulletin.signature = file.keys.sign(bulletin.signed_hash(file.trust.root()));
    secure::Trust trust = file.trust;
    if (trust.add(bulletin) == secure::Trust::Effect::Refused) {
        throw std::invalid_argument("an authority can revoke 4,096 names and then be replaced, and "
                                    "a fleet can have 255 authorities");
    }
    return trust;
}

/// Gives the bulletin after those that a member may need to believe it.
std::string publish(AuthorityFile& file, Bulletin bulletin) {
    secure::Trust trust = trust_after(file, bulletin);
    const std::string line = secure::bulletin_lines({&bulletin, 1});
    record_in_ledger(file, line);
    file.trust = std::move(trust);
    std::vector<Bulletin> successions;
    std::ranges::copy_if(
        file.trust.bulletins(), std::back_inserter(successions),
        [&](const Bulletin& held) { return held.kind == Bulletin::Kind::Succession; });
    return secure::bulletin_lines(successions) + line;
}

} // namespace

Authority::Authority(AuthorityFile file)
    : file_(std::make_unique<AuthorityFile>(std::move(file))) {}
Authority::Authority(Authority&&) noexcept = default;
Authority& Authority::operator=(Authority&&) noexcept = default;
Authority::~Authority() = default;

Authority Authority::create(const std::filesystem::path& path) {
    const secure::SigningPair keys;
    AuthorityFile file{keys, secure::Secret::random(), secure::Trust(keys.key)};
    save_authority(file, path);
    return Authority(std::move(file));
}

Authority Authority::read(const std::filesystem::path& path) {
    constexpr std::size_t limit = secure::largest_identity_file;
    const std::string name = secure::name_for_errors("authority file", path);
    AuthorityFile file = AuthorityFile::parse(secure::FileText(path, limit, name).text(), name);
    file.ledger = ledger_of(path);
    if (std::filesystem::exists(file.ledger)) {
        const std::string ledger = "ledger " + file.ledger.string();
        file.absorb(secure::lines_in(secure::FileText(file.ledger, limit, ledger).text(), ledger));
    }
    return Authority(std::move(file));
}

std::string Authority::fleet_id() const {
    return Key(file_->fleet_key).id();
}

Identity Authority::issue(std::string_view name) {
    check_member_name(name);
    const std::optional<secure::Generation> generation = next_generation(*file_, name);
    if (!generation) {
        throw std::invalid_argument(secure::in_quotes(name) + " has been revoked for good");
    }
    const secure::SigningPair keys;
    secure::Certificate certificate{present_index(*file_), *generation, keys.key};
    certificate.signature = file_->keys.sign(certificate.signed_hash(file_->trust.root(), name));
    if (!file_->issued.contains(name)) {
        record_in_ledger(*file_, secure::Line::text_of("issued", {secure::bytes_in(name)}));
        file_->issued.emplace(name);
    }
    return Identity({std::string(name), keys, certificate, file_->fleet_key, file_->trust});
}

std::string Authority::revoke(std::string_view name) {
    check_member_name(name);
    if (!file_->issued.contains(name)) {
        throw std::invalid_argument(secure::in_quotes(name) +
                                    " is not in this authority's ledger. Check the name; if the "
                                    "ledger is lost, revoke it for good");
    }
    return publish(*file_, {.generation = next_generation(*file_, name).value_or(last_generation),
                            .name = std::string(name)});
}

std::string Authority::revoke_for_good(std::string_view name) {
    check_member_name(name);
    return publish(*file_, {.generation = last_generation, .name = std::string(name)});
}

Authority Authority::replace(const std::filesystem::path& path) {
    const secure::SigningPair keys;
    Bulletin succession{.kind = Bulletin::Kind::Succession, .successor = keys.key};
    AuthorityFile next{keys, file_->fleet_key, trust_after(*file_, succession), file_->issued};
    save_authority(next, path); // First, so that no failure leaves the fleet without an authority.
    publish(*file_, succession);
    return Authority(std::move(next));
}

std::string Authority::retire_predecessors() {
    if (present_index(*file_) == 0) {
        throw std::invalid_argument("this authority has replaced no other");
    }
    return publish(*file_, {.kind = Bulletin::Kind::Retirement});
}

std::string Authority::bulletins() const {
    return secure::bulletin_lines(file_->trust.bulletins());
}

} // namespace taut
