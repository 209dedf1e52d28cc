#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "secure/envelope.h"
#include "support.h"
#include "taut/cipher.h"
#include "taut/sim_net.h"

namespace taut::test {

struct Recording {
    Endpoint from;
    Endpoint to;
    Bytes bytes;
};

/// Keeps a copy of every datagram on a SimNet, and can play one from any address to any other.
class Recorder {
public:
    Recorder(SimNet& net, const Key& key) : net_(net), keyring_({&key, 1}) {
        net.tap([this](const DatagramEvent& event) {
            if (event.fate == Fate::InFlight && !event.duplicate && !playing_) {
                tape.push_back(
                    {event.id.from, event.id.to, Bytes(event.bytes.begin(), event.bytes.end())});
            }
        });
    }

    void play(ByteSpan bytes, const Endpoint& from, const Endpoint& to) {
        const Datagram datagram{to, bytes};
        playing_ = true;
        net_.endpoint(from).send({&datagram, 1});
        playing_ = false;
    }

    /// Plays to `target` on an instant link, and gives what it sends in return. The clock stands
    /// still and no timer fires, so nothing else can be the cause.
    template <typename Target>
    std::vector<Recording> replies(ByteSpan bytes, const Endpoint& from, const Endpoint& to,
                                   Target& target) {
        target.poll();
        const auto before = std::ssize(tape);
        net_.set_link(from, to, {});
        play(bytes, from, to);
        net_.reset_link(from, to);
        target.poll();
        return {tape.begin() + before, tape.end()};
    }

    /// For the test to judge by. Playing needs no key. A connection's packet stays sealed.
    Bytes contents(const Recording& recording) const {
        if (detail::is_sealed_packet(recording.bytes)) {
            return recording.bytes;
        }
        Bytes plain(recording.bytes.size() - secure::overhead);
        EXPECT_TRUE(is_opened(keyring_.open(recording.bytes, plain)));
        return plain;
    }

    /// The packet's type, or for gossip its kind, as docs/wire-format*.md name them.
    std::string kind(const Recording& recording) const {
        constexpr std::array types{"Hello", "Welcome", "Reset", "Ack", "Numbered", "Opening"};
        constexpr std::array gossip{"Ping", "GossipAck", "PingReq",   "RelayAck",
                                    "Nack", "News",      "Challenge", "Introduce"};
        const Bytes plain = contents(recording);
        const std::size_t type = std::to_integer<std::size_t>(plain.at(0)) & 15;
        return type < types.size() ? types.at(type)
                                   : gossip.at(std::to_integer<std::size_t>(plain.at(1)));
    }

    /// The rule for a handshake played again: one reply at most, and no larger.
    void expect_modest(const Recording& played, const std::vector<Recording>& answers) const {
        const std::string name = kind(played);
        for (const char* handshake : {"Hello", "Welcome", "Ping", "Challenge", "Introduce"}) {
            if (name == handshake && !answers.empty()) {
                EXPECT_EQ(answers.size(), 1U) << name;
                EXPECT_LE(answers[0].bytes.size(), played.bytes.size()) << name;
            }
        }
    }

    bool shows(std::string_view text) const {
        return std::ranges::any_of(tape, [&](const Recording& recording) {
            return text_of(recording.bytes).find(text) != std::string::npos;
        });
    }

    std::vector<Recording> tape;

private:
    SimNet& net_;
    secure::Keyring keyring_;
    bool playing_ = false;
};

/// What somebody without the key can make of a recording.
inline std::vector<Bytes> forgeries_of(const Recording& recording, const Bytes& contents) {
    const Bytes& genuine = recording.bytes;
    if (detail::is_sealed_packet(genuine)) {
        std::vector<Bytes> forgeries{{genuine.begin(), genuine.end() - 1}};
        for (const std::size_t at : {std::size_t{0}, std::size_t{1}, genuine.size() - 10,
                                     genuine.size() - 4, genuine.size() - 1}) {
            forgeries.emplace_back(genuine)[at] ^= std::byte{1};
        }
        return forgeries;
    }
    std::vector<Bytes> forgeries{contents, {genuine.begin(), genuine.end() - 1}};
    for (const std::size_t at : {std::size_t{0}, secure::id_offset, secure::nonce_offset,
                                 secure::header_size, genuine.size() - 1}) {
        forgeries.emplace_back(genuine)[at] ^= std::byte{1};
    }
    // Sealed with another key, under that key's id and under the right one.
    const Key other = counting_key(99);
    Bytes resealed(genuine.size());
    secure::Keyring({&other, 1}).seal(contents, {}, resealed);
    forgeries.push_back(resealed);
    std::copy_n(genuine.begin(), secure::nonce_offset, resealed.begin());
    forgeries.push_back(resealed);
    return forgeries;
}

} // namespace taut::test
