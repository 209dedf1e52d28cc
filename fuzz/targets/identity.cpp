// Under identities, whatever an insider sends is read safely, and only what was signed is believed.

#include "secure/guard.h"
#include "support/script.h"
#include "support/target.h"
#include "swim/proofs.h"

namespace taut::fuzz {
namespace {

using secure::LifeGuard;

enum class Part : std::uint8_t {
    Hello,
    Welcome,
    Ticket,
    Record,
    Signed,
    Sealed,
    File,
    Contents,
    Count
};

/// A second authority, so that successions and revocations are in play.
const std::array<secure::IdentityFile, 2>& fleet() {
    static const auto files = [] {
        Authority authority = Authority::create().replace();
        const auto issue = [&](const char* name) {
            return secure::IdentityFile::parse(authority.issue(name).to_string(), "");
        };
        const secure::IdentityFile receiver = issue("receiver");
        authority.revoke_for_good("thief");
        return std::array{issue("sender"), receiver};
    }();
    return files;
}

LifeGuard guard_of(const secure::IdentityFile& file) {
    const secure::Keyring keys(std::array{Key(file.fleet_key)}, secure::fleet_marker);
    return {std::make_shared<secure::Vault>(keys, file, SecureOptions{}), "", 1};
}

/// The script flips, cuts and extends something genuine, which no fuzzer could make by itself.
Bytes mutated(ByteSpan genuine, Script& script) {
    Bytes bytes = copy_of(genuine);
    while (!script.ended()) {
        const std::size_t action = script.below(4);
        const std::size_t at = script.wide(2) % (bytes.size() + 1);
        if (action == 0) {
            bytes.resize(at);
        } else if (action == 1) {
            secure::append(bytes, script.chunk());
        } else if (at < bytes.size()) {
            bytes[at] ^= std::byte{script.byte()};
        }
    }
    return bytes;
}

void check_handshake(Part part, LifeGuard& from, LifeGuard& to, Script& script) {
    bool changed = false;
    const auto pass = [&](Part which, ByteSpan genuine) {
        Bytes bytes = which == part ? mutated(genuine, script) : copy_of(genuine);
        changed |= !std::ranges::equal(bytes, genuine);
        return bytes;
    };
    const auto caller = from.make_exchange();
    const auto callee = to.make_exchange();
    const detail::KeyExchange::Call call{from.life(), 1, 2};
    bool connected =
        callee->read_hello({from.life(), {}, pass(Part::Hello, caller->write_hello({}))}) &&
        caller->read_welcome(
            {to.life(), {}, pass(Part::Welcome, callee->write_welcome({}, call, false))});
    if (connected) {
        caller->conclude(true);
        Bytes packet(5 + detail::seal_size);
        caller->seal({5}, packet);
        connected = to.is_marked(packet) &&
                    callee->open({5, 0, false, pass(Part::Ticket, caller->ticket()), call, true},
                                 packet, {});
    }
    require(connected != changed, "a handshake connects exactly if nothing was changed");
}

Member member_for(LifeGuard& guard) {
    Member member{.name = std::string(guard.notary()->name()),
                  .endpoint = {1, 1},
                  .metadata = "m",
                  .life = guard.life()};
    member.proof = membership::prove(*guard.notary(), member);
    return member;
}

void check_signed_record(LifeGuard& from, LifeGuard& to, Script& script) {
    const Member member = member_for(from);
    Bytes genuine(membership::encoded_size(membership::record_of(member)));
    wire::Writer out(genuine);
    write_record(out, membership::record_of(member));
    const Bytes bytes = mutated(genuine, script);
    wire::Reader in(bytes);
    membership::Record record = membership::read_record(in);
    if (!in.ok() || !check_proof(*to.notary(), record, {2, 2})) {
        return require(bytes != genuine, "a genuine record is believed");
    }
    require(record.name == member.name && record.life == member.life && record.incarnation == 0 &&
                record.endpoint == member.endpoint && record.state != MemberState::Left &&
                (record.state != MemberState::Alive || record.metadata == member.metadata),
            "only what a member has signed is believed");
}

void check_notarized(Part part, LifeGuard& from, LifeGuard& to, Script& script) {
    const Bytes body(40, std::byte{7});
    Bytes genuine = body;
    genuine.resize(body.size() + detail::Notary::most_overhead);
    const Member receiver = member_for(to);
    genuine.resize(
        part == Part::Signed
            ? from.notary()->sign(genuine, body.size())
            : from.notary()->seal(genuine, body.size(), 18, membership::signer_of(receiver), true));
    const Bytes packet = mutated(genuine, script);
    to.notary()->preview(packet);
    const auto whole = to.notary()->authenticate(packet, membership::signer_of(member_for(from)));
    require(whole ? std::ranges::equal(*whole, body) : packet != genuine,
            "exactly what a member sent is believed");
}

void check_file(const std::string& text) {
    try {
        const std::string clean = Identity::parse(text).to_string();
        require(Identity::parse(clean).to_string() == clean, "an identity reads as it prints");
    } catch (const std::invalid_argument& error) {
        require(std::string_view(error.what()).size() < 200, "an error quotes nothing");
    }
}

/// Under checks that are right, to reach what is behind them.
void check_contents(Script& script) {
    const std::vector<secure::Line> lines = secure::lines_in(fleet()[0].text(), "");
    const std::size_t chosen = script.below(lines.size());
    std::string text;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const Bytes& genuine = lines[i].contents;
        text += secure::Line::text_of(lines[i].kind,
                                      {i == chosen ? mutated(genuine, script) : genuine});
    }
    check_file(text);
}

void run_identity(ByteSpan input) {
    Script script(input);
    const auto part = static_cast<Part>(script.below(std::size_t(Part::Count)));
    if (part == Part::File) {
        return check_file(std::string(text_of(mutated(bytes_of(fleet()[0].text()), script))));
    }
    if (part == Part::Contents) {
        return check_contents(script);
    }
    LifeGuard from = guard_of(fleet()[0]);
    LifeGuard to = guard_of(fleet()[1]);
    if (part <= Part::Ticket) {
        check_handshake(part, from, to, script);
    } else if (part == Part::Record) {
        check_signed_record(from, to, script);
    } else {
        check_notarized(part, from, to, script);
    }
}

std::vector<Bytes> identity_seeds() {
    std::vector<Bytes> seeds;
    for (std::size_t part = 0; part < std::size_t(Part::Count); ++part) {
        append(seeds.emplace_back(), part);
        append(seeds.emplace_back(), part, 2, 0, 40, 1);
    }
    return seeds;
}

} // namespace

const Target identity_target{run_identity, identity_seeds};

} // namespace taut::fuzz
