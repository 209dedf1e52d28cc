#pragma once

#include <memory>

#include "taut/types.h"

namespace taut::secure {

/// AES-256-GCM under one key, from one of the libraries in src/aes. `Aead` has the meaning of each
/// argument.
class AesGcm {
public:
    static std::unique_ptr<AesGcm> make(ByteSpan key);

    AesGcm() = default;
    AesGcm(const AesGcm&) = delete;
    AesGcm& operator=(const AesGcm&) = delete;
    virtual ~AesGcm() = default;

    virtual void seal(ByteSpan nonce, ByteSpan associated, std::span<std::byte> text) = 0;
    virtual bool open(ByteSpan nonce, ByteSpan associated, ByteSpan sealed,
                      std::span<std::byte> plain) = 0;
};

} // namespace taut::secure
