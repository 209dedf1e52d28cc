#include <stdexcept>

#include "keys/sealing.h"

namespace taut::tools {
namespace {

class FileSealing final : public Sealing {
public:
    FileSealing(std::string path, UdpTransport& wrapped)
        : path_(std::move(path)), keys_(read_key_file(path_)), transport_(wrapped, keys_) {}

    UdpTransport& transport() override { return transport_; }
    SecureStats stats() const override { return transport_.stats(); }

    std::vector<std::string> key_ids() const override {
        std::vector<std::string> ids;
        ids.reserve(keys_.size());
        for (const Key& key : keys_) {
            ids.push_back(key.id());
        }
        return ids;
    }

    void reload() override {
        // Waiting for a pipe's writer would stall the node until the others declared it dead.
        if (std::filesystem::is_other(path_)) {
            throw std::runtime_error("key file " + path_ + " is a pipe or a device");
        }
        keys_ = read_key_file(path_);
        transport_.set_keys(keys_);
    }

private:
    std::string path_;
    std::vector<Key> keys_;
    SecureTransport transport_;
};

} // namespace

std::unique_ptr<Sealing> seal_with(const std::string& key_file, UdpTransport& wrapped) {
    // An unset shell variable must not pass for "no encryption".
    if (key_file.empty()) {
        throw std::invalid_argument("--key-file was given an empty name");
    }
    return std::make_unique<FileSealing>(key_file, wrapped);
}

std::string new_key_line() {
    return Key::generate().to_string();
}

} // namespace taut::tools
