#include <stdexcept>

#include "keys/ca.h"
#include "keys/sealing.h"

namespace taut::tools {
namespace {

[[noreturn]] void refuse_keys() {
    throw std::runtime_error("keys need libsodium, and this program was built without it");
}

} // namespace

std::unique_ptr<Sealing> seal_with(const Protection& /*protection*/, UdpTransport& /*wrapped*/) {
    refuse_keys();
}

int run_ca(const CaOptions& /*options*/) {
    refuse_keys();
}

std::string new_key_line() {
    refuse_keys();
}

} // namespace taut::tools
