#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace taut {

namespace secure {
struct IdentityFile;
struct AuthorityFile;
} // namespace secure

// Whatever reads text here throws `std::invalid_argument`, whose message names the line and the
// cause and never quotes it. Whatever uses a file throws `std::system_error` if it cannot.

/// One member's name and secret key, signed by its fleet's authority: all that a node needs.
class Identity {
public:
    /// From the text of an identity file. It keeps no bulletins across restarts, unless
    /// `SecureOptions::bulletin_file` says where.
    static Identity parse(std::string_view text);

    const std::string& name() const;

    /// Eight hex digits, the same for all of a fleet. Not a secret.
    std::string fleet_id() const;

    /// The file's text. It holds the secret.
    std::string to_string() const;

    /// Makes a file that only its owner can read. It never overwrites one.
    void save(const std::filesystem::path& path) const;

private:
    friend class Authority;
    friend class SecureTransport;
    friend Identity read_identity_file(const std::filesystem::path& path);

    explicit Identity(secure::IdentityFile file);

    std::shared_ptr<const secure::IdentityFile> file_;
};

/// A transport with this identity keeps the bulletins that it learns in `path` + `.bulletins`.
Identity read_identity_file(const std::filesystem::path& path);

/// Issues a fleet's identities, and revokes them. Its file belongs on no member.
///
/// It tells the fleet things by *bulletins*: signed lines of text, which are no secret. Give them
/// to `SecureTransport::add_bulletins` on any one node, and they spread.
class Authority {
public:
    /// A new fleet's. With a `path`, it is saved there as `Identity::save` would, and records what
    /// it issues and revokes in `path` + `.ledger`.
    static Authority create(const std::filesystem::path& path = {});
    static Authority read(const std::filesystem::path& path);

    Authority(Authority&&) noexcept;
    Authority& operator=(Authority&&) noexcept;
    ~Authority();

    std::string fleet_id() const;

    /// `name` has 1 to 128 bytes. A name that was revoked may be issued again.
    Identity issue(std::string_view name);

    /// Puts out every identity issued with that name so far, and gives the bulletin. It refuses a
    /// name that is not in its ledger.
    std::string revoke(std::string_view name);

    /// Likewise for any name, and for every identity that it will ever have. It needs no ledger.
    std::string revoke_for_good(std::string_view name);

    /// Gives a successor, after which this one signs nothing more. The identities of both stand,
    /// and a member with a new one tells the others of its authority.
    Authority replace(const std::filesystem::path& path = {});

    /// Puts out every identity that an earlier authority issued, and gives the bulletin.
    std::string retire_predecessors();

    /// All that are in force, one on a line. Each new identity includes them.
    std::string bulletins() const;

private:
    explicit Authority(secure::AuthorityFile file);

    std::unique_ptr<secure::AuthorityFile> file_;
};

} // namespace taut
