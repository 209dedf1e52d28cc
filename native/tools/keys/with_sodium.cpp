#include <stdexcept>

#include "keys/sealing.h"

namespace taut::tools {
namespace {

class FileSealing final : public Sealing {
public:
    FileSealing(std::string path, UdpTransport& wrapped, const SecureOptions& options)
        : path_(std::move(path)), keys_(read_key_file(path_)), transport_(wrapped, keys_, options) {
    }

    UdpTransport& transport() override { return transport_; }
    SecureStats stats() const override { return transport_.stats(); }
    std::vector<Refusal> take_refusals() override { return transport_.take_refusals(); }
    std::string identity_name() const override { return {}; }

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

class IdentitySealing final : public Sealing {
public:
    IdentitySealing(const std::string& path, UdpTransport& wrapped, const SecureOptions& options)
        : identity_(read_identity_file(path)), transport_(wrapped, identity_, options) {}

    UdpTransport& transport() override { return transport_; }
    SecureStats stats() const override { return transport_.stats(); }
    std::vector<Refusal> take_refusals() override { return transport_.take_refusals(); }
    std::vector<std::string> key_ids() const override { return {identity_.fleet_id()}; }
    std::string identity_name() const override { return identity_.name(); }
    void reload() override { transport_.reload_bulletins(); }

private:
    Identity identity_;
    SecureTransport transport_;
};

} // namespace

std::unique_ptr<Sealing> seal_with(const Protection& protection, UdpTransport& wrapped) {
    const std::string path = protection.identity.value_or(protection.key_file.value_or(""));
    // An unset shell variable must not pass for "no encryption".
    if (path.empty()) {
        throw std::invalid_argument(std::string(protection.identity ? "--identity" : "--key-file") +
                                    " was given an empty name");
    }
    const SecureOptions options{.peer_name = protection.peer_name, .key_log = protection.key_log};
    if (protection.identity) {
        return std::make_unique<IdentitySealing>(path, wrapped, options);
    }
    return std::make_unique<FileSealing>(path, wrapped, options);
}

std::string new_key_line() {
    return Key::generate().to_string();
}

} // namespace taut::tools
