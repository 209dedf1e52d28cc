#include "taut/cipher.h"

namespace taut::detail {
namespace {

/// Only the first counts, which is the outermost.
thread_local Cipher* first_announced = nullptr;

} // namespace

void Sealing::announce(Cipher& cipher) {
    first_announced = first_announced != nullptr ? first_announced : &cipher;
}

Sealing Sealing::of(const UdpTransport& transport) {
    first_announced = nullptr;
    transport.max_datagram();
    transport.local_endpoint();
    transport.fd();
    transport.medium();
    Cipher* const cipher = first_announced;
    return {cipher, cipher != nullptr && &cipher->owner() == &transport};
}

} // namespace taut::detail
