#include "session/block_pool.h"

#include <algorithm>
#include <new>
#include <utility>

namespace taut::detail {
namespace {

struct SizeClass {
    std::size_t index;
    std::size_t size;
};

/// Four classes to each doubling, so rounding up wastes under a quarter.
SizeClass class_of(std::size_t size) {
    const std::size_t last = std::max<std::size_t>(size, 65) - 1;
    const auto shift = static_cast<std::size_t>(std::bit_width(last)) - 3;
    const std::size_t step = last >> shift;
    return {4 * (shift - 4) + (step - 4), (step + 1) << shift};
}

} // namespace

void* BlockPool::allocate(std::size_t size) {
    const SizeClass kind = class_of(size);
    if (kind.index >= spares_.size()) {
        spares_.resize(kind.index + 1);
    }
    Spare*& list = spares_[kind.index];
    void* block = list;
    if (list != nullptr) {
        list = list->next;
        spare_bytes_ -= kind.size;
    } else {
        block = ::operator new(kind.size);
    }
    used_bytes_ += kind.size;
    peak_bytes_ = std::max(peak_bytes_, used_bytes_);
    return block;
}

void BlockPool::release(void* block, std::size_t size) {
    const SizeClass kind = class_of(size);
    used_bytes_ -= kind.size;
    if (spare_bytes_ + kind.size > std::max(2 * peak_bytes_, least_limit)) {
        // The sizes in use have changed, and the old ones would otherwise stay for good.
        free_spares();
    }
    spares_[kind.index] = new (block) Spare{spares_[kind.index]};
    spare_bytes_ += kind.size;
}

void BlockPool::trim() {
    free_spares();
    peak_bytes_ = used_bytes_;
    if (used_bytes_ == 0) {
        spares_ = std::vector<Spare*>();
    }
}

void BlockPool::free_spares() {
    for (Spare*& list : spares_) {
        while (list != nullptr) {
            ::operator delete(std::exchange(list, list->next));
        }
    }
    spare_bytes_ = 0;
}

} // namespace taut::detail
