#pragma once

#include <algorithm>
#include <functional>

namespace taut::detail {

/// For what is sorted seldom: std::sort is several kilobytes of WebAssembly for each type.
/// Equal elements must be interchangeable, as each standard library orders them its own way.
template <typename Range, typename Less = std::ranges::less, typename Key = std::identity>
void heap_sort(Range&& range, Less less = {}, Key key = {}) {
    std::ranges::make_heap(range, less, key);
    std::ranges::sort_heap(range, less, key);
}

} // namespace taut::detail
