#include <poll.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "handles.h"

namespace taut::c_test {
namespace {

/// A caller's own loop. It wakes only when taut asks it to, or a test would hang here.
bool poll_until(const std::vector<taut_node*>& nodes, const std::function<bool()>& done) {
    const auto turn = [&] {
        std::vector<pollfd> watches;
        int timeout = 60'000;
        for (const taut_node* const node : nodes) {
            watches.push_back({taut_node_fd(node), POLLIN, 0});
            const int own = taut_node_timeout_ms(node);
            timeout = own < 0 ? timeout : std::min(timeout, own);
        }
        poll(watches.data(), watches.size(), timeout);
        for (std::size_t i = 0; i < nodes.size(); ++i) {
            if (watches[i].revents != 0 || taut_node_timeout_ns(nodes[i]) == 0) {
                EXPECT_EQ(taut_node_step(nodes[i]), TAUT_OK);
            }
        }
    };
    return repeat_until(turn, done);
}

bool has_warned_of(taut_node* node, const char* text) {
    std::string warnings;
    taut_node_warnings(node, append_text, &warnings);
    return warnings.find(text) != std::string::npos;
}

bool knows(const taut_node* node, const char* member) {
    taut_stats stats{};
    return taut_node_stats(node, member, &stats) == TAUT_OK;
}

TEST(CKeys, AnotherKeyIsReportedUntilItIsAccepted) {
    std::array<char, TAUT_KEY_TEXT_SIZE> one{};
    std::array<char, TAUT_KEY_TEXT_SIZE> other{};
    taut_key_generate(one.data());
    taut_key_generate(other.data());
    const Node a = open_node({{"name", "a"}, {"keys", one.data()}});
    const Node b =
        open_node({{"name", "b"}, {"keys", other.data()}, {"join", taut_node_address(a.get())}});
    bool warned = false;
    EXPECT_TRUE(poll_until({a.get(), b.get()}, [&] {
        return warned = warned || has_warned_of(a.get(), taut_node_address(b.get()));
    }));
    EXPECT_FALSE(knows(a.get(), "b"));
    EXPECT_EQ(taut_node_set_keys(a.get(), other.data()), TAUT_OK);
    EXPECT_TRUE(poll_until({a.get(), b.get()}, [&] { return knows(a.get(), "b"); }));
}

class CIdentities : public testing::Test {
protected:
    CIdentities() { std::filesystem::create_directory(folder_); }
    ~CIdentities() override { std::filesystem::remove_all(folder_); }

    std::string path(const char* name) const { return folder_ / name; }

private:
    std::filesystem::path folder_ = testing::TempDir() + "taut-c-" + std::to_string(getpid());
};

TEST_F(CIdentities, AreIssuedAndRevoked) {
    taut_authority* authority = nullptr;
    EXPECT_EQ(taut_authority_create("", &authority), TAUT_INVALID_ARGUMENT);
    ASSERT_EQ(taut_authority_create(path("ca").c_str(), &authority), TAUT_OK);
    EXPECT_EQ(taut_authority_issue(authority, "a", path("a").c_str()), TAUT_OK);
    EXPECT_EQ(taut_authority_issue(authority, "b", path("b").c_str()), TAUT_OK);
    EXPECT_EQ(taut_authority_issue(authority, "c", path("b").c_str()), TAUT_SYSTEM_ERROR);
    taut_authority_free(authority);
    EXPECT_EQ(taut_authority_create(path("ca").c_str(), &authority), TAUT_SYSTEM_ERROR);

    const Node a = open_node({{"identity_file", path("a")}});
    const Node b = open_node({{"identity_file", path("b")}, {"join", taut_node_address(a.get())}});
    ASSERT_TRUE(poll_until({a.get(), b.get()}, [&] { return knows(a.get(), "b"); }));

    std::string bulletin;
    ASSERT_EQ(taut_authority_open(path("ca").c_str(), &authority), TAUT_OK);
    EXPECT_EQ(taut_authority_revoke(authority, "b", append_text, &bulletin), TAUT_OK);
    taut_authority_free(authority);
    EXPECT_EQ(taut_node_add_bulletins(a.get(), "nonsense"), TAUT_INVALID_ARGUMENT);
    EXPECT_EQ(taut_node_add_bulletins(a.get(), bulletin.c_str()), TAUT_OK);
    bool warned = false;
    EXPECT_TRUE(poll_until({a.get(), b.get()},
                           [&] { return warned = warned || has_warned_of(a.get(), "revoked"); }));
}

} // namespace
} // namespace taut::c_test
