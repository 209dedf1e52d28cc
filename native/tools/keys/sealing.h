#pragma once

#include "taut/secure.h"

namespace taut::tools {

/// A `SecureTransport` with its key file. This is an interface so that a build without libsodium
/// can still have `taut sim` and a plain `taut node`.
class Sealing {
public:
    virtual ~Sealing() = default;

    virtual UdpTransport& transport() = 0;
    virtual SecureStats stats() const = 0;

    /// The first one seals.
    virtual std::vector<std::string> key_ids() const = 0;

    /// Reads the file again. If that throws, the keys stay as they were.
    virtual void reload() = 0;
};

std::unique_ptr<Sealing> seal_with(const std::string& key_file, UdpTransport& wrapped);

/// A new key, as a key file holds it.
std::string new_key_line();

} // namespace taut::tools
