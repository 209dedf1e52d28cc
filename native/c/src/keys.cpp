#include "boundary.h"

using namespace taut;
using namespace taut::c;

struct taut_authority {
    Authority held;
};

namespace {

taut_status get_authority(Authority (*get)(const std::filesystem::path&), const char* path,
                          taut_authority** authority) {
    return attempt([&] {
        *required(authority, "authority") = nullptr;
        if (*required(path, "path") == '\0') {
            throw std::invalid_argument("path is empty"); // Which would save nothing.
        }
        *authority = new taut_authority{get(path)};
    });
}

} // namespace

taut_status taut_key_generate(char text[TAUT_KEY_TEXT_SIZE]) {
    return attempt([&] {
        char* const out = required(text, "text");
        out[Key::generate().to_string().copy(out, TAUT_KEY_TEXT_SIZE - 1)] = '\0';
    });
}

taut_status taut_authority_create(const char* path, taut_authority** authority) {
    return get_authority(Authority::create, path, authority);
}

taut_status taut_authority_open(const char* path, taut_authority** authority) {
    return get_authority(Authority::read, path, authority);
}

void taut_authority_free(taut_authority* authority) {
    delete authority;
}

taut_status taut_authority_issue(taut_authority* authority, const char* name, const char* path) {
    return attempt([&] {
        required(path, "path");
        required(authority, "authority")->held.issue(required(name, "name")).save(path);
    });
}

taut_status taut_authority_revoke(taut_authority* authority, const char* name, taut_text_fn take,
                                  void* user) {
    return attempt([&] {
        required(take, "take");
        take(user, required(authority, "authority")->held.revoke(required(name, "name")).c_str());
    });
}
