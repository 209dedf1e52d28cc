#include "rig/certificate.h"

#include "rig/posix.h"

namespace taut::bench {

TemporaryFolder::TemporaryFolder() {
    std::string name = std::filesystem::temp_directory_path() / "taut-quic-XXXXXX";
    checked(::mkdtemp(name.data()) == nullptr ? -1 : 0, "make a temporary folder");
    path = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

Certificate::Certificate() {
    run_command({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                 "-nodes", "-subj", "/CN=localhost", "-addext", "basicConstraints=CA:FALSE",
                 "-keyout", key_file, "-out", file});
}

} // namespace taut::bench
