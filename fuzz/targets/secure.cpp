// The sealed envelope lets through exactly what a known key sealed. Key text is read or refused.

#include "taut/secure.h"

#include "secure/envelope.h"
#include "support/recording.h"
#include "support/script.h"
#include "taut/sim_net.h"

namespace taut::fuzz {
namespace {

enum class Subject : std::uint8_t { Datagrams, KeyText, Count };
enum class Sealer : std::uint8_t { FirstKey, SecondKey, UnknownKey, Nobody, Count };
enum class Damage : std::uint8_t { None, Flip, Shorten, Lengthen, Count };

Key fixed_key(Sealer sealer) {
    std::array<std::byte, 32> secret{};
    secret.fill(std::byte{0x5a} ^ static_cast<std::byte>(sealer));
    return Key(secret);
}

Bytes sealed_by(Sealer sealer, ByteSpan plain, std::uint8_t nonce) {
    if (sealer == Sealer::Nobody) {
        return copy_of(plain);
    }
    Bytes sealed(plain.size() + secure::overhead);
    secure::Keyring(std::array{fixed_key(sealer)}).seal(plain, {std::byte{nonce}}, sealed);
    return sealed;
}

Bytes damaged(Bytes datagram, Script& script) {
    const auto damage = static_cast<Damage>(script.below(std::size_t(Damage::Count)));
    if (damage == Damage::Flip && !datagram.empty()) {
        std::byte& flipped = datagram[script.wide(2) % datagram.size()];
        flipped ^= std::byte{script.byte()};
    } else if (damage == Damage::Shorten) {
        datagram.resize(script.wide(2) % (datagram.size() + 1));
    } else if (damage == Damage::Lengthen) {
        datagram.resize(datagram.size() + script.byte());
    }
    return datagram;
}

/// A transport that holds the first two keys, and a plain one that can send it anything.
class SealedLink {
public:
    void add_arrival(Script& script) {
        const auto sealer = static_cast<Sealer>(script.below(std::size_t(Sealer::Count)));
        const ByteSpan plain = script.chunk();
        const Bytes original = sealed_by(sealer, plain, script.byte());
        const Bytes datagram = damaged(original, script);
        outsider_.send(std::array{Datagram{secured_.local_endpoint(), datagram}});
        const bool genuine = sealer <= Sealer::SecondKey && datagram == original;
        expected_.push_back(genuine ? copy_of(plain) : Bytes());
        genuine_ += genuine ? 1 : 0;
    }

    void check_arrivals(std::size_t batch_size) {
        require(read_all(secured_, batch_size) == expected_,
                "what a known key sealed opens, alone");
        const SecureStats stats = secured_.stats();
        require(stats.opened == genuine_ &&
                    stats.unknown_key + stats.unsealed + stats.invalid + genuine_ ==
                        expected_.size(),
                "each datagram is counted once");
        require(net_.stats().datagrams == expected_.size(), "the transport answers nothing");
    }

    /// Sends it all back, through the sealing side.
    void check_departures() {
        std::vector<Datagram> batch;
        std::vector<Bytes> fitting;
        for (const Bytes& plain : expected_) {
            batch.push_back({outsider_.local_endpoint(), plain});
            if (plain.size() <= secured_.max_datagram()) {
                fitting.push_back(plain);
            }
        }
        require(secured_.send(batch) == batch.size(), "a batch is taken whole");
        const secure::Keyring keyring(std::array{fixed_key(Sealer::FirstKey)});
        std::vector<Bytes> opened;
        for (const Bytes& sealed : read_all(outsider_, 8)) {
            require(sealed.size() <= 1200, "a sealed datagram keeps to the size limit");
            Bytes& plain = opened.emplace_back(sealed.size() - secure::overhead);
            require(keyring.open(sealed, plain) == secure::Verdict::Opened, "the first key seals");
        }
        require(opened == fitting, "sealing loses nothing that fits");
    }

private:
    std::vector<Bytes> read_all(UdpTransport& transport, std::size_t batch_size) {
        net_.advance({});
        std::vector<Bytes> datagrams;
        std::vector<Datagram> batch(batch_size);
        while (const std::size_t count = transport.recv(batch)) {
            for (const Datagram& datagram : std::span(batch).first(count)) {
                datagrams.push_back(copy_of(datagram.bytes));
            }
        }
        return datagrams;
    }

    SimNet net_{1};
    UdpTransport& outsider_ = net_.endpoint({1, 1});
    SecureTransport secured_{net_.endpoint({2, 2}),
                             {fixed_key(Sealer::FirstKey), fixed_key(Sealer::SecondKey)}};
    std::vector<Bytes> expected_;
    std::size_t genuine_ = 0;
};

std::string key_file_of(const std::vector<Key>& keys) {
    std::string text;
    for (const Key& key : keys) {
        text += key.to_string() + "\n";
    }
    return text;
}

void check_key_text(std::string_view text) {
    std::vector<Key> keys;
    try {
        keys = parse_keys(text);
    } catch (const std::invalid_argument& error) {
        const std::string_view message = error.what();
        require(message.size() < 200 && message.find("5a5a") == std::string_view::npos,
                "an error quotes no secret");
        return;
    }
    require(!keys.empty() && keys.size() <= secure::most_keys, "a key file has 1 to 16 keys");
    const std::string clean = key_file_of(keys);
    require(key_file_of(parse_keys(clean)) == clean, "keys read as they print");
}

void run_secure(ByteSpan input) {
    Script script(input);
    if (static_cast<Subject>(script.below(std::size_t(Subject::Count))) == Subject::KeyText) {
        return check_key_text(text_of(script.take(SIZE_MAX)));
    }
    const std::size_t batch_size = 1 + script.below(64);
    SealedLink link;
    while (!script.ended()) {
        link.add_arrival(script);
    }
    link.check_arrivals(batch_size);
    link.check_departures();
}

std::vector<Bytes> secure_seeds() {
    std::vector<Bytes> seeds;
    for (const Bytes& packet : record_packets()) {
        const std::size_t turn = seeds.size();
        Bytes& script = seeds.emplace_back();
        append(script, Subject::Datagrams, turn, turn % std::size_t(Sealer::Count));
        append_chunk(script, packet);
        append(script, turn, turn / std::size_t(Sealer::Count), 0, turn, 1);
    }
    const Key key = fixed_key(Sealer::FirstKey);
    for (const std::string& text :
         {key.to_string(), "\xef\xbb\xbf# old\r\n\t" + key.to_string() + "\xc2\xa0# new\r\n",
          key_file_of(std::vector(secure::most_keys, key))}) {
        seeds.push_back(copy_of(bytes_of(static_cast<char>(Subject::KeyText) + text)));
    }
    return seeds;
}

} // namespace

const Target secure_target{run_secure, secure_seeds};

} // namespace taut::fuzz
