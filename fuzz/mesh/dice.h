#pragma once

#include <initializer_list>

#include "base/random.h"
#include "taut/types.h"

namespace taut::mesh {

using namespace std::chrono_literals;

class Dice : public detail::Random {
public:
    using Random::Random;

    template <typename T>
    T pick(std::initializer_list<T> choices) {
        return choices.begin()[below(choices.size())];
    }

    /// Picks a scale, then a time up to it, so that short times are as well tried as long ones.
    Duration up_to(std::initializer_list<Duration> scales) {
        return Duration(between(1, pick(scales).count()));
    }
};

} // namespace taut::mesh
