#pragma once

#include "base/block_pool.h"
#include "base/never.h"
#include "base/settings.h"
#include "wire/messaging/letters.h"

namespace taut::detail::messaging {

/// One copy of some bytes, however many members they wait for.
class SharedBytes {
public:
    SharedBytes() = default;
    SharedBytes(BlockPool& pool, ByteSpan bytes)
        : block_(new(pool.allocate(sizeof(Block) + bytes.size())) Block{&pool, bytes.size()}) {
        wire::Writer({reinterpret_cast<std::byte*>(block_ + 1), bytes.size()}).bytes(bytes);
    }
    SharedBytes(const SharedBytes& other) : block_(other.block_) {
        if (block_ != nullptr) {
            ++block_->owners;
        }
    }
    SharedBytes(SharedBytes&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    SharedBytes& operator=(SharedBytes other) noexcept {
        std::swap(block_, other.block_);
        return *this;
    }
    ~SharedBytes() {
        if (block_ != nullptr && --block_->owners == 0) {
            block_->pool->release(block_, sizeof(Block) + block_->size);
        }
    }

    bool exists() const { return block_ != nullptr; }
    ByteSpan view() const { return {reinterpret_cast<const std::byte*>(block_ + 1), block_->size}; }

private:
    struct Block {
        BlockPool* pool;
        std::size_t size;
        std::size_t owners = 1;
    };

    Block* block_ = nullptr;
};

/// Who is to hear what became of a parcel.
struct Receipt {
    enum class Kind : std::uint8_t { None, Publication, Request };

    Kind kind = Kind::None;
    std::uint64_t id = 0;

    bool operator==(const Receipt&) const = default;
};

/// A publication's payload, or the whole letter of a call, on its way to one member.
struct Parcel {
    ByteSpan bytes; ///< Its maker's, until it has a `store`.
    SharedBytes store{};
    Receipt receipt{};
    Class cls = Class::ReliableUnordered;
    std::uint8_t channel = 0;
    bool replayed = false;
    std::optional<std::uint64_t> key{};
    Time expires = never;
    Duration ttl{};
    std::uint64_t revision = 0;

    void keep_bytes(BlockPool& pool) {
        if (!store.exists()) {
            store = {pool, bytes};
            bytes = store.view();
        }
    }

    std::size_t charge() const { return bytes.size() + message_charge; }

    /// About what it takes on the wire.
    std::size_t weight() const { return bytes.size() + header_weight; }
    static constexpr std::size_t header_weight = 8;
};

} // namespace taut::detail::messaging
