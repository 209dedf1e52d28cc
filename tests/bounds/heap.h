#pragma once

#include <malloc.h>

#include <cstdint>

// Null unless a sanitizer has replaced the allocator.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace taut::bounds {

inline constexpr std::int64_t kibibyte = 1024;

inline bool sanitized() {
    return __sanitizer_get_current_allocated_bytes != nullptr;
}

/// What the process has allocated and not freed.
inline std::int64_t heap_bytes() {
    if (sanitized()) {
        return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
    }
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

} // namespace taut::bounds
