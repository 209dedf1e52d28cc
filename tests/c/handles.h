#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include <gtest/gtest.h>

#include "taut/taut.h"

namespace taut::c_test {

using Settings = std::vector<std::pair<const char*, std::string>>;
using Options = std::unique_ptr<taut_options, decltype(&taut_options_free)>;
using Node = std::unique_ptr<taut_node, decltype(&taut_node_free)>;
using Session = std::unique_ptr<taut_session, decltype(&taut_session_free)>;
using Texts = std::vector<std::string>;

inline constexpr std::int64_t millisecond = 1'000'000;

inline Options options_of(const Settings& settings) {
    Options options(taut_options_new(), taut_options_free);
    taut_options_set(options.get(), "bind", "127.0.0.1:0");
    for (const auto& [name, value] : settings) {
        EXPECT_EQ(taut_options_set(options.get(), name, value.c_str()), TAUT_OK)
            << taut_last_error();
    }
    return options;
}

inline Node open_node(const Settings& settings) {
    taut_node* node = nullptr;
    EXPECT_EQ(taut_node_open(options_of(settings).get(), &node), TAUT_OK) << taut_last_error();
    return {node, taut_node_free};
}

inline Session open_session(const Settings& settings) {
    taut_session* session = nullptr;
    EXPECT_EQ(taut_session_open(options_of(settings).get(), &session), TAUT_OK)
        << taut_last_error();
    return {session, taut_session_free};
}

inline bool repeat_until(const std::function<void()>& turn, const std::function<bool()>& done) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!done() && std::chrono::steady_clock::now() < end) {
        turn();
    }
    return done();
}

inline void note_text(void* texts, const taut_message* message) {
    static_cast<Texts*>(texts)->emplace_back(static_cast<const char*>(message->data),
                                             message->size);
}

inline void append_text(void* out, const char* text) {
    *static_cast<std::string*>(out) += text;
}

} // namespace taut::c_test
