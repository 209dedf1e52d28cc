#include "support/moves.h"

#include "base/random.h"
#include "support/recording.h"
#include "wire/packet.h"

namespace taut::fuzz {
namespace {

constexpr int random_seeds = 100;
constexpr int moves_per_seed = 30;

/// Half are zero, the choice that is least wrong.
void append_random_choices(Bytes& script, detail::Random& random, std::uint64_t count) {
    for (std::uint64_t i = 0; i < count; ++i) {
        const auto choice = static_cast<std::byte>(random.chance(0.5) ? random.below(256) : 0);
        append(script, choice == end_of_move ? std::byte{0} : choice);
    }
    append(script, end_of_move);
}

Bytes random_continuation(const Bytes& opening, detail::Random& random) {
    constexpr std::array moves{Move::Run,    Move::Run,    Move::Run,    Move::Run,  Move::Send,
                               Move::Send,   Move::Send,   Move::Forge,  Move::Own,  Move::Forge,
                               Move::Forge,  Move::Replay, Move::Repeat, Move::Link, Move::Call,
                               Move::React,  Move::Stop,   Move::Own,    Move::Own,  Move::Routing,
                               Move::Routing};
    Bytes script;
    append_random_choices(script, random, 48);
    script.insert(script.end(), std::ranges::find(opening, end_of_move) + 1, opening.end());
    for (int i = 0; i < moves_per_seed; ++i) {
        append(script, moves[random.below(moves.size())]);
        append_random_choices(script, random, 2 + random.below(16));
    }
    return script;
}

} // namespace

std::vector<Bytes> continuations(const Bytes& opening) {
    std::vector<Bytes> seeds;
    for (const Bytes& body : record_packets()) {
        if (const auto packet = wire::read_packet(body); packet && !packet->frames.empty()) {
            Bytes& script = seeds.emplace_back(opening);
            append(script, Move::Frames, 0);
            script.insert(script.end(), packet->frames.begin(), packet->frames.end());
        }
    }
    detail::Random random(1);
    for (int i = 0; i < random_seeds; ++i) {
        seeds.push_back(random_continuation(opening, random));
    }
    return seeds;
}

} // namespace taut::fuzz
