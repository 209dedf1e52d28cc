#pragma once

#include "services/messaging/parcel.h"

namespace taut::detail::messaging {

/// Short messages that follow a parcel in its queue, and are like it but for their bytes. They are
/// packed in one block, since allocating for each would cost as much as sending it.
class Trail {
public:
    struct Entry {
        std::uint64_t receipt = 0;
        Time queued{};
        std::size_t size = 0;
    };

    explicit Trail(BlockPool& pool) : pool_(pool) {}
    Trail(const Trail&) = delete;
    Trail& operator=(const Trail&) = delete;
    ~Trail() {
        if (block_ != nullptr) {
            pool_.release(block_, capacity_);
        }
    }

    bool empty() const { return read_ == written_; }

    /// False if it is full. The first call gives it at least `capacity`.
    bool append(const Entry& entry, ByteSpan bytes, std::size_t capacity) {
        const std::size_t size = sizeof entry + bytes.size();
        if (block_ == nullptr) {
            capacity_ = std::max(capacity, size);
            block_ = static_cast<std::byte*>(pool_.allocate(capacity_));
        }
        if (written_ + size > capacity_) {
            return false;
        }
        std::memcpy(block_ + written_, &entry, sizeof entry);
        wire::Writer({block_ + written_ + sizeof entry, bytes.size()}).bytes(bytes);
        written_ += size;
        return true;
    }

    /// The bytes last as long as this does.
    ByteSpan take(Entry& entry) {
        assert(!empty());
        std::memcpy(&entry, block_ + read_, sizeof entry);
        read_ += sizeof entry + entry.size;
        return {block_ + read_ - entry.size, entry.size};
    }

private:
    BlockPool& pool_;
    std::byte* block_ = nullptr;
    std::size_t capacity_ = 0;
    std::size_t written_ = 0;
    std::size_t read_ = 0;
};

} // namespace taut::detail::messaging
