#include "scratch_folder.h"
#include "support.h"
#include "taut/sim_net.h"

namespace taut::test {
namespace {

using testing::IsSubstring;

std::string identity_error(const std::string& text) {
    try {
        Identity::parse(text);
    } catch (const std::invalid_argument& error) {
        return error.what();
    }
    return "no error";
}

TEST(IdentityFiles, ArePrivateAndNeverOverwritten) {
    const ScratchFolder folder;
    Authority::create(folder / "ca.key").issue("a").save(folder / "a.id");
    const std::string before = folder.read("ca.key") + folder.read("a.id");
    EXPECT_THROW(Authority::create(folder / "ca.key"), std::system_error);
    EXPECT_THROW(Authority::create().issue("b").save(folder / "a.id"), std::system_error);
    EXPECT_THROW(Authority::read(folder / "ca.key").replace(folder / "a.id"), std::system_error);
    EXPECT_EQ(folder.read("ca.key") + folder.read("a.id"), before);
    EXPECT_NO_THROW(Authority::read(folder / "ca.key").issue("c"));
    for (const char* name : {"ca.key", "a.id"}) {
        EXPECT_EQ(std::filesystem::status(folder / name).permissions(),
                  std::filesystem::perms(0600));
    }
}

TEST(IdentityFiles, ReadTheSameHoweverAnEditorSavedThem) {
    const std::string clean = Authority::create().replace().issue("r\n#1 \xff").to_string();
    std::string saved = "\xef\xbb\xbf";
    for (const char letter : clean) {
        saved +=
            letter == '\n' ? " \r\n\t" : std::string(1, static_cast<char>(std::toupper(letter)));
    }
    EXPECT_EQ(Identity::parse(saved).to_string(), clean);
    EXPECT_EQ(Identity::parse(saved).name(), "r\n#1 \xff");
}

TEST(IdentityFiles, EveryWrongDigitAndEveryCutIsRefusedUnquoted) {
    const std::string text = Authority::create().issue("a").to_string();
    for (std::size_t at = text.find("-1:") + 3; at + 1 < text.size(); ++at) {
        std::string wrong = text;
        wrong[at] = wrong[at] == '0' ? '1' : '0';
        for (const std::string& bad : {wrong, text.substr(0, at)}) {
            ASSERT_EQ(identity_error(bad), "identity text, line 2: it is cut short, or a digit is "
                                           "wrong. Copy it again, on one line");
        }
    }
}

TEST(IdentityFiles, AnotherKindOrVersionIsNamed) {
    const ScratchFolder folder;
    const std::string identity = Authority::create(folder / "ca.key").issue("a").to_string();
    EXPECT_PRED_FORMAT2(IsSubstring, "this is taut-authority-1",
                        identity_error(folder.read("ca.key")));
    EXPECT_PRED_FORMAT2(IsSubstring, "--key-file", identity_error(counting_key(0).to_string()));
    EXPECT_PRED_FORMAT2(IsSubstring, "version", identity_error("taut-identity-2:00"));
    EXPECT_PRED_FORMAT2(IsSubstring, "no identity", identity_error(""));
    EXPECT_THROW(parse_keys(identity), std::invalid_argument);
}

TEST(IdentityFiles, TheLedgerKeepsGenerationsAndCatchesAMistypedName) {
    const ScratchFolder folder;
    const auto authority = [&] { return Authority::read(folder / "ca.key"); };
    const auto stands = [&](const Identity& identity) {
        SimNet net(1);
        SecureTransport sealed(net.endpoint({1, 1}), identity);
        sealed.add_bulletins(authority().bulletins());
        return sealed.take_refusals().empty();
    };
    const Identity first = Authority::create(folder / "ca.key").issue("robot");
    EXPECT_THROW(authority().revoke("robto"), std::invalid_argument);
    authority().revoke("robot");
    const Identity second = authority().issue("robot");
    EXPECT_FALSE(stands(first));
    EXPECT_TRUE(stands(second));
    authority().revoke("robot");
    EXPECT_FALSE(stands(second));
    authority().revoke_for_good("robot");
    EXPECT_THROW(authority().issue("robot"), std::invalid_argument);
}

TEST(IdentityFiles, ThoseOfVersionOneStillOpen) {
    const Identity identity = read_identity_file(TAUT_STORED_KEYS "/version1.id");
    EXPECT_EQ(identity.name(), "sample");
    EXPECT_EQ(Authority::read(TAUT_STORED_KEYS "/version1.authority").fleet_id(),
              identity.fleet_id());
}

} // namespace
} // namespace taut::test
