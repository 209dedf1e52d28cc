#include "secure/identity_files.h"
#include "taut/secure.h"

namespace taut {

Identity::Identity(secure::IdentityFile file)
    : file_(std::make_shared<secure::IdentityFile>(std::move(file))) {}

Identity Identity::parse(std::string_view text) {
    return Identity(secure::IdentityFile::parse(text, "identity text"));
}

const std::string& Identity::name() const {
    return file_->name;
}

std::string Identity::fleet_id() const {
    return Key(file_->fleet_key).id();
}

std::string Identity::to_string() const {
    return file_->text();
}

void Identity::save(const std::filesystem::path& path) const {
    secure::save_secret(path, to_string());
}

Identity read_identity_file(const std::filesystem::path& path) {
    const std::string name = secure::name_for_errors("identity file", path);
    secure::IdentityFile file = secure::IdentityFile::parse(
        secure::FileText(path, secure::largest_identity_file, name).text(), name);
    file.bulletin_file = std::filesystem::absolute(path) += ".bulletins";
    return Identity(std::move(file));
}

} // namespace taut
