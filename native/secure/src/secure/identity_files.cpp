#include "secure/identity_files.h"

#include "secure/libsodium.h"

namespace taut::secure {
namespace {

constexpr std::array<std::string_view, 4> line_kinds{"identity", "authority", "bulletin", "issued"};

/// Catches a mistyped digit.
std::string check_of(std::string_view kind, ByteSpan contents) {
    std::string check;
    append_hex(check, ByteSpan(digest_of("taut line 1", {bytes_in(kind), contents})).first(4));
    return check;
}

std::string_view take_kind(std::string_view& text, const std::string& where) {
    const std::string_view label = take_until(text, ":");
    for (const std::string_view kind : line_kinds) {
        const std::string start = "taut-" + std::string(kind) + "-";
        if (starts_in_any_case(label, start)) {
            if (label.substr(start.size()) != "1") {
                refuse(where, "its version is not 1, the only one that this release reads");
            }
            return kind;
        }
    }
    refuse(where, starts_in_any_case(label, key_label)
                      ? "this is a shared key, which goes to --key-file"
                      : "expected a line as `taut ca` writes it, starting with taut- and without "
                        "quotes, or a comment starting with #");
}

/// The secret must come first, so that a file is never taken for another kind.
const Line& first_of_kind(const std::vector<Line>& lines, std::string_view kind,
                          const std::string& name) {
    if (lines.empty()) {
        refuse(name, "it holds no " + std::string(kind) + ". `taut ca` makes one");
    }
    if (lines.front().kind != kind) {
        refuse(lines.front().where, "expected taut-" + std::string(kind) + "-1, but this is taut-" +
                                        std::string(lines.front().kind) + "-1");
    }
    return lines.front();
}

void require_whole(const wire::Reader& in, const Line& line) {
    if (!in.ok() || !in.empty()) {
        refuse(line.where, "its contents are malformed");
    }
}

/// Leaves no copy of `secret_line` behind.
std::string file_text(const std::string& comment, std::string secret_line,
                      const std::string& rest) {
    std::string text;
    text.reserve(comment.size() + secret_line.size() + rest.size());
    text.append(comment).append(secret_line).append(rest);
    wipe(std::as_writable_bytes(std::span(secret_line)));
    return text;
}

} // namespace

Line::Line(std::string_view text, std::string place)
    : where(std::move(place)), kind(take_kind(text, where)) {
    const std::string_view check = take_until(text, ":");
    contents.resize(text.size() / 2);
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the length goes with it.
    if (contents.empty() ||
        sodium_hex2bin(writable(contents), contents.size(), text.data(), text.size(), nullptr,
                       nullptr, nullptr) != 0 ||
        check.size() != id_digits || !starts_in_any_case(check, check_of(kind, contents))) {
        wipe(contents);
        refuse(where, "it is cut short, or a digit is wrong. Copy it again, on one line");
    }
}

std::string Line::text_of(std::string_view kind, Parts parts) {
    Bytes contents;
    contents.reserve(512); // More than any line has, so that no secret is moved.
    for (const ByteSpan part : parts) {
        append(contents, part);
    }
    std::string text = "taut-" + std::string(kind) + "-1:" + check_of(kind, contents) + ":";
    text.reserve(text.size() + 2 * contents.size() + 1);
    append_hex(text, contents);
    wipe(contents);
    text += '\n';
    return text;
}

std::vector<Line> lines_in(std::string_view text, const std::string& name) {
    start_sodium();
    check_text(text, largest_identity_file, name);
    std::vector<Line> lines;
    for (std::size_t number = 1; !text.empty(); ++number) {
        if (const std::string_view line = take_line(text); !line.empty()) {
            lines.emplace_back(line, name + ", line " + std::to_string(number));
        }
    }
    return lines;
}

Bulletin bulletin_in(const Line& line) {
    if (line.kind != "bulletin") {
        refuse(line.where,
               "expected taut-bulletin-1, but this is taut-" + std::string(line.kind) + "-1");
    }
    wire::Reader in(line.contents);
    Bulletin bulletin = Bulletin::read(in);
    require_whole(in, line);
    return bulletin;
}

std::string bulletin_lines(std::span<const Bulletin> bulletins) {
    std::string text;
    for (const Bulletin& bulletin : bulletins) {
        text += Line::text_of("bulletin", {bulletin.bytes()});
    }
    return text;
}

bool add_bulletin(Trust& trust, const Line& line) {
    const Trust::Effect effect = trust.add(bulletin_in(line));
    if (effect == Trust::Effect::Refused) {
        refuse(line.where, "the bulletin is not signed by an authority of this fleet's that is "
                           "known here");
    }
    return effect == Trust::Effect::Learnt;
}

IdentityFile IdentityFile::parse(std::string_view text, const std::string& file_name) {
    const std::vector<Line> lines = lines_in(text, file_name);
    const Line& first = first_of_kind(lines, "identity", file_name);
    wire::Reader in(first.contents);
    IdentityFile file{std::string(read_name(in)),
                      SigningPair(array_of<Secret>(in.bytes(sizeof(Secret)))),
                      Certificate::read(in), array_of<Secret>(in.bytes(sizeof(Secret))),
                      Trust(array_of<PublicKey>(in.bytes(sizeof(PublicKey))))};
    require_whole(in, first);
    for (const Line& line : std::span(lines).subspan(1)) {
        add_bulletin(file.trust, line);
    }
    if (file.certificate.key != file.keys.key ||
        !file.trust.has_signed(file.certificate, file.name)) {
        refuse(first.where, "its authority has not signed it, or lines after it are missing");
    }
    return file;
}

std::string IdentityFile::text() const {
    return file_text("# The identity of " + in_quotes(name) + ". Keep it secret.\n",
                     Line::text_of("identity", {name_bytes(name), keys.seed, certificate.bytes(),
                                                fleet_key, trust.root()}),
                     bulletin_lines(trust.bulletins()));
}

AuthorityFile AuthorityFile::parse(std::string_view text, const std::string& file_name) {
    const std::vector<Line> lines = lines_in(text, file_name);
    const Line& first = first_of_kind(lines, "authority", file_name);
    wire::Reader in(first.contents);
    AuthorityFile file{SigningPair(array_of<Secret>(in.bytes(sizeof(Secret)))),
                       array_of<Secret>(in.bytes(sizeof(Secret))),
                       Trust(array_of<PublicKey>(in.bytes(sizeof(PublicKey))))};
    require_whole(in, first);
    file.absorb(std::span(lines).subspan(1));
    if (std::ranges::count(file.trust.authorities(), file.keys.key) == 0) {
        refuse(first.where, "the lines after it, which make it a successor, are missing");
    }
    return file;
}

void AuthorityFile::absorb(std::span<const Line> lines) {
    for (const Line& line : lines) {
        if (line.kind == "issued") {
            issued.emplace(text_in(line.contents));
        } else {
            add_bulletin(trust, line);
        }
    }
}

std::string AuthorityFile::text() const {
    std::string inherited = bulletin_lines(trust.bulletins());
    for (const std::string& name : issued) {
        inherited += Line::text_of("issued", {bytes_in(name)});
    }
    return file_text("# A fleet's authority. Keep it secret, and off every member.\n",
                     Line::text_of("authority", {keys.seed, fleet_key, trust.root()}), inherited);
}

void save_secret(const std::filesystem::path& path, std::string text) {
    const WipeOnExit wiped(std::as_writable_bytes(std::span(text)));
    write_private(path, text, Writing::NewFile);
}

} // namespace taut::secure
