#pragma once

#include "keys/protection.h"
#include "taut/secure.h"

namespace taut::tools {

/// A `SecureTransport` with its key file or identity. This is an interface so that a build without
/// libsodium can still have `taut sim` and a plain `taut node`.
class Sealing {
public:
    virtual ~Sealing() = default;

    virtual UdpTransport& transport() = 0;
    virtual SecureStats stats() const = 0;

    virtual std::vector<Refusal> take_refusals() = 0;

    /// The first one seals. With an identity, it is the fleet's.
    virtual std::vector<std::string> key_ids() const = 0;

    /// Empty under a shared key.
    virtual std::string identity_name() const = 0;

    /// Reads the keys or the bulletins again. If that throws, they stay as they were.
    virtual void reload() = 0;
};

std::unique_ptr<Sealing> seal_with(const Protection& protection, UdpTransport& wrapped);

/// A new key, as a key file holds it.
std::string new_key_line();

} // namespace taut::tools
