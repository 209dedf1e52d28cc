#pragma once

#include <filesystem>

namespace taut::bench {

/// A temporary folder, removed with all that is in it.
struct TemporaryFolder {
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path path;
};

/// A self-signed certificate for a QUIC server, made by `openssl`.
struct Certificate {
    Certificate();

    TemporaryFolder folder;
    std::string key_file = folder.path / "key.pem";
    std::string file = folder.path / "certificate.pem";
};

} // namespace taut::bench
