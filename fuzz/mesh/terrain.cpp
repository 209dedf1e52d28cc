#include "terrain.h"

namespace taut::mesh {

Terrain::Terrain(Dice& dice, std::size_t size) {
    if (size >= 3 && dice.chance(0.35)) {
        draw_gaps(dice, size);
    }
    if (dice.chance(0.2)) {
        draw_nats(dice, size);
    }
    const double declines = dice.pick({0.0, 0.0, 0.5});
    for (std::size_t place = spine_; place < size; ++place) {
        if (dice.chance(declines)) {
            declining_.insert(place);
        }
    }
}

void Terrain::draw_gaps(Dice& dice, std::size_t size) {
    spine_ = std::min(dice.pick<std::size_t>({1, 2, 3, 3}), size - 2);
    parents_.resize(size);
    for (std::size_t place = 1; place < size; ++place) {
        // The first two leaves go to the ends, for the longest chain.
        parents_[place] = place <= spine_       ? place - 1
                          : place == spine_ + 1 ? 0
                                                : dice.below(spine_);
    }
    const double density = dice.pick({0.0, 0.0, 0.3, 0.8});
    const double one_way = dice.pick({0.0, 0.5});
    for (std::size_t place = 1; place < size; ++place) {
        for (std::size_t other = 0; other < place; ++other) {
            if (other == parents_[place] || dice.chance(density)) {
                continue;
            }
            const bool both = !dice.chance(one_way);
            const bool upward = dice.chance(0.5);
            if (both || upward) {
                gaps_.emplace(place, other);
            }
            if (both || !upward) {
                gaps_.emplace(other, place);
            }
        }
    }
}

void Terrain::draw_nats(Dice& dice, std::size_t size) {
    constexpr std::uint32_t first_outside = 0xc6336400;
    for (std::size_t place = spine_; place < size; ++place) {
        if (dice.chance(0.6)) {
            const auto box = static_cast<std::uint32_t>(dice.chance(0.3) ? 0 : place);
            nats_[place] = {static_cast<NatKind>(dice.below(3)),
                            {first_outside + box, 40'000},
                            dice.pick({30s, 120s})};
        }
    }
}

std::size_t Terrain::parent_of(std::size_t place) const {
    return place < parents_.size() && !is_open() ? parents_[place] : 0;
}

std::optional<Nat> Terrain::nat_of(std::size_t place) const {
    const auto nat = nats_.find(place);
    return nat == nats_.end() ? std::nullopt : std::optional(nat->second);
}

bool Terrain::joins(std::size_t place, std::size_t other) const {
    return parent_of(place) == other || parent_of(other) == place ||
           (hears(place, other) && hears(other, place) && !nat_of(place) && !nat_of(other));
}

} // namespace taut::mesh
