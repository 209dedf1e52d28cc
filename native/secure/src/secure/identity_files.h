#pragma once

#include <set>

#include "secure/key_text.h"
#include "secure/trust.h"

namespace taut::secure {

/// Room for the bulletins of several authorities.
inline constexpr std::size_t largest_identity_file = std::size_t{8} * 1024 * 1024;

/// A line of these files: `taut-<kind>-1:<check>:<contents>`, the last two in hex.
struct Line {
    Line(std::string_view text, std::string place);
    Line(const Line&) = delete;
    Line(Line&&) noexcept = default;
    Line& operator=(const Line&) = delete;
    Line& operator=(Line&&) = delete;
    ~Line() { wipe(contents); }

    static std::string text_of(std::string_view kind, Parts parts);

    std::string where;
    std::string_view kind;
    Bytes contents;
};

std::vector<Line> lines_in(std::string_view text, const std::string& name);

/// Refuses a line of any other kind.
Bulletin bulletin_in(const Line& line);
std::string bulletin_lines(std::span<const Bulletin> bulletins);

/// Refuses the line unless its bulletin is one of this fleet's. True if it is news.
bool add_bulletin(Trust& trust, const Line& line);

struct IdentityFile {
    static IdentityFile parse(std::string_view text, const std::string& file_name);
    std::string text() const;

    std::string name;
    SigningPair keys;
    Certificate certificate;

    /// Keeps outsiders from seeing headers or drawing replies. It admits nobody.
    Secret fleet_key;
    Trust trust;
    std::filesystem::path bulletin_file{};
};

struct AuthorityFile {
    static AuthorityFile parse(std::string_view text, const std::string& file_name);
    std::string text() const;

    /// Takes in a ledger's lines, or those after the first of an authority's own file.
    void absorb(std::span<const Line> lines);

    SigningPair keys;
    Secret fleet_key;
    Trust trust;
    std::set<std::string, std::less<>> issued{};
    std::filesystem::path ledger{};
};

/// Makes a new private file, and wipes the text.
void save_secret(const std::filesystem::path& path, std::string text);

} // namespace taut::secure
