#include "path/congestion/jitter_crest.h"

#include <utility>

namespace taut::detail {

void JitterCrest::on_delay(Duration delay) {
    if (spell_.samples++ > 0) {
        (delay > spell_.last ? spell_.rises : spell_.falls) +=
            std::chrono::abs(delay - spell_.last);
    }
    spell_.last = delay;
    spell_.least = earlier(spell_.least, delay);
    spell_.most = later(spell_.most, delay);
    spell_.longest_rise = later(spell_.longest_rise, delay - spell_.least);
    spell_.longest_fall = later(spell_.longest_fall, spell_.most - delay);
}

/// A floor that falls by more than the delay swings had a queue in it.
void JitterCrest::on_floor_moved(Duration rise) {
    crest_ = later(crest_ - later(rise, -usual_swing_), Duration{});
}

void JitterCrest::on_round(Duration most_jitter, Duration tolerated) {
    constexpr unsigned least_samples = 5;
    if (spell_.samples >= least_samples) {
        learn(std::exchange(spell_, {}));
    }
    const Duration believed = std::clamp(crest_ - usual_swing_ / 3, Duration{}, most_jitter);
    rest_ = earlier(believed, tolerated);
    lift_ = believed - rest_;
}

void JitterCrest::learn(const Spell& spell) {
    // A queue that forms and is taken away swings once. Jitter does so again and again.
    const Duration swing = earlier(earlier(spell.longest_rise, spell.longest_fall),
                                   2 * earlier(spell.rises, spell.falls) / 3);
    const Duration repeated = earlier(swing, 2 * std::exchange(last_swing_, swing));
    const Duration most = earlier(spell.most, 5 * std::exchange(last_most_, spell.most) / 4);
    usual_swing_ += (repeated - usual_swing_) / (repeated > usual_swing_ ? 2 : 4);
    if (spell.most < crest_) {
        crest_ -= (crest_ - spell.most) / 16;
    } else if (5 * spell.least <= 4 * swing) { // So next to no queue stood.
        crest_ = later(crest_, earlier(most, 3 * repeated));
    }
}

} // namespace taut::detail
