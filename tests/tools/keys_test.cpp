// `taut keygen` and `taut ca`, and `--key-file` and `--identity` on all three programs.

#include <fcntl.h>

#include <csignal>
#include <deque>

#include "descriptor.h"
#include "examples/fed_process.h"
#include "taut/secure.h"
#include "transfer_fixture.h"

namespace taut::tools::test {
namespace {

class KeyedPrograms : public TransferFixture {
protected:
    KeyedPrograms() {
        write_file(folder / "right", right.to_string());
        write_file(folder / "wrong", wrong.to_string());
        write_file(folder / "in", noise(1'000'000));
    }

    static bool complains(const Process& process, const std::string& text) {
        return eventually([&] { return process.err().find(text) != std::string::npos; });
    }

    const Key right = Key::generate();
    const Key wrong = Key::generate();
};

TEST_F(KeyedPrograms, AReceiverNamesAWrongOrMissingKeyAndWaitsForTheRightOne) {
    const std::string ignoring = "ignoring send_file at " + sender_at.to_string() + ": it ";
    const std::vector<std::array<std::string, 3>> cases{
        {"--key-file right", "--key-file wrong",
         "seals with key " + wrong.id() + ", which is not among the keys read from right"},
        {"--key-file right", "",
         "sends without a key: give it a --key-file with key " + right.id()},
        {"", "--key-file wrong",
         "seals with key " + wrong.id() + ", and this end has no --key-file"},
    };
    for (const auto& [receivers, senders, complaint] : cases) {
        std::filesystem::remove(folder / "out");
        Process receiver = receive("--out out " + receivers);
        {
            const Process mistaken = send("--in in " + senders);
            ASSERT_TRUE(complains(receiver, ignoring + complaint)) << receiver.err();
        }
        Process sender = send("--in in " + receivers);
        expect_success(sender, receiver);
        expect_copy();
    }
}

TEST_F(KeyedPrograms, AnUnansweredSenderSaysWhichKeyItHas) {
    Process keyed = send("--in in --wait 0.1 --key-file wrong");
    expect_failure(keyed, " and key " + wrong.id() + "?");
    Process plain = send("--in in --wait 0.1");
    expect_failure(plain, " and no --key-file?");
}

TEST_F(KeyedPrograms, AWarningToAClosedStreamDoesNotLandInTheFile) {
    Process receiver = receive("--out out --key-file right 2>&-");
    Process stranger = send("--in in --wait 1 --key-file wrong");
    EXPECT_EQ(stranger.wait(), 1);
    Process sender = send("--in in --key-file right");
    expect_success(sender, receiver);
    expect_copy();
}

TEST_F(KeyedPrograms, AWarningToAStalledStreamStopsNoTransfer) {
    mkfifo((folder / "pipe").c_str(), 0600);
    const detail::Descriptor pipe(open((folder / "pipe").c_str(), O_RDWR | O_CLOEXEC));
    fill(pipe.get());
    Process receiver = receive("--out out --key-file right 2>pipe");
    Process stranger = send("--in in --wait 1 --key-file wrong");
    EXPECT_EQ(stranger.wait(), 1);
    Process sender = send("--in in --key-file right");
    expect_success(sender, receiver);
    expect_copy();
}

TEST_F(KeyedPrograms, ABadKeyFileStopsATransferBeforeItBegins) {
    write_file(folder / "cut", "# ours\n" + right.to_string().substr(0, 50));
    for (const auto& [name, cause, status] :
         {std::tuple{"cut", "key file cut, line 2: the key is cut short", 2},
          {"absent", "key file absent: No such file", 1},
          {"''", "--key-file was given an empty name", 2}}) {
        Process sender = send(std::string("--in in --key-file ") + name);
        expect_failure(sender, cause, status);
        Process receiver = receive(std::string("--out out --key-file ") + name);
        expect_failure(receiver, cause, status);
    }
    EXPECT_EQ(folder.listing(), "cut in right wrong ");
}

#ifdef TAUT_HAVE_CLI

TEST_F(KeyedPrograms, IdentitiesCarryAFileAndARevokedOneIsNamed) {
    ASSERT_EQ(shell("taut ca init --out ca && taut ca issue --ca ca --name r --out r.id && "
                    "taut ca issue --ca ca --name s --out s.id && "
                    "taut ca issue --ca ca --name thief --out thief.id && "
                    "taut ca revoke --ca ca --name thief >r.id.bulletins")
                  .wait(),
              0);
    Process again = shell("taut ca issue --ca ca --name r --out r.id");
    expect_failure(again, "never overwritten", 2);
    Process receiver = receive("--out out --identity r.id --peer-name s");
    {
        const Process thief = send("--in in --identity thief.id");
        ASSERT_TRUE(complains(receiver, "the identity of \"thief\" is revoked")) << receiver.err();
    }
    Process sender = send("--in in --identity s.id");
    expect_success(sender, receiver);
    expect_copy();
}

/// The commands of the guide's first block, at addresses that are this test's alone.
std::vector<std::string> commands_of_the_guide() {
    std::string host = own_loopback().to_string();
    host.erase(host.find(':'));
    const std::string guide = read_file(TAUT_SOURCE_DIR "/docs/security.md");
    std::istringstream block(guide.substr(guide.find("```sh\n") + 6));
    std::vector<std::string> commands;
    for (std::string line; std::getline(block, line) && line != "```";) {
        for (std::size_t at = line.size();
             at > 0 && (at = line.rfind("127.0.0.1:", at - 1)) != std::string::npos;) {
            line.replace(at, 9, host);
        }
        commands.push_back(line);
    }
    return commands;
}

TEST_F(KeyedPrograms, TheGuideLeadsToAFleetOfThreeAndThenToARevokedMember) {
    const std::vector<std::string> commands = commands_of_the_guide();
    ASSERT_LT(commands.size(), 10U);
    const std::string in_folder = "env -C " + folder.path().string() + " ";
    std::deque<FedProcess> nodes;
    std::string printed;
    for (const std::string& command : std::span(commands).first(commands.size() - 1)) {
        if (command.starts_with("taut node")) {
            ASSERT_TRUE(nodes.emplace_back(in_folder + command).says("is listening"));
        } else {
            Process process = shell("umask 0; " + command);
            ASSERT_EQ(process.wait(), 0) << process.err();
            printed += process.out() + process.err();
        }
    }
    ASSERT_EQ(nodes.size(), 3U);
    FedProcess& a = nodes[0];
    FedProcess& b = nodes[1];
    ASSERT_TRUE(nodes[2].says("* b joined") && b.says("* c joined"));
    nodes[2].write("hello\n");
    ASSERT_TRUE(a.says("<c> hello") && b.says("<c> hello"));

    EXPECT_EQ(shell(commands.back()).wait(), 0);
    EXPECT_TRUE(a.says("* c left") && b.says("* c left"));
    EXPECT_TRUE(complains(*a, "the identity of \"c\" is revoked")) << a->err();
    b.write("still here\n");
    EXPECT_TRUE(a.says("<b> still here"));
    EXPECT_EQ(nodes[2]->out().find("still here"), std::string::npos);
    EXPECT_EQ(printed.find("-1:"), std::string::npos) << printed;
    using std::filesystem::perms;
    for (const char* name :
         {"ca.key", "ca.key.ledger", "a.id", "a.id.bulletins", "b.id.bulletins"}) {
        EXPECT_EQ(std::filesystem::status(folder / name).permissions(),
                  perms::owner_read | perms::owner_write)
            << name;
    }
}

class KeyedNodes : public KeyedPrograms {
protected:
    KeyedNodes() {
        write_file(folder / "a", right.to_string());
        a.emplace(node("a", "a"));
        EXPECT_TRUE(a->says("\n"));
        join_a = " --join " + a->lines_after("* a is listening at ").at(0);
    }

    std::string node(const std::string& name, const std::string& key_file) const {
        return "taut node --bind 127.0.0.1:0 --name " + name +
               (key_file.empty() ? "" : " --key-file " + (folder / key_file).string());
    }

    const Process& process_a() { return **a; }

    std::optional<FedProcess> a;
    std::string join_a;
};

TEST_F(KeyedPrograms, KeygenPrintsKeysThatAKeyFileReads) {
    Process quiet = shell("umask 077; taut keygen >keys && taut keygen >>keys");
    EXPECT_EQ(quiet.wait(), 0);
    EXPECT_EQ(quiet.err(), "");
    const std::vector<Key> keys = read_key_file(folder / "keys");
    ASSERT_EQ(keys.size(), 2U);
    EXPECT_NE(keys[0].to_string(), keys[1].to_string());

    EXPECT_EQ(shell("umask 022; taut keygen >open 2>&1").wait(), 0);
    EXPECT_NE(read_file(folder / "open").find("chmod 600"), std::string::npos);
    EXPECT_EQ(read_key_file(folder / "open").size(), 1U);

    Process full = shell("taut keygen >/dev/full");
    expect_failure(full, "cannot write the key");
}

TEST_F(KeyedNodes, AMemberNamesThoseWithAWrongKeyOrNone) {
    FedProcess mistaken(node("b", "wrong") + join_a);
    FedProcess plain(node("c", "") + join_a);
    EXPECT_TRUE(complains(process_a(), "it seals with key " + wrong.id()));
    EXPECT_TRUE(complains(process_a(), "it sends without a key"));
    a->write("/keys\n");
    ASSERT_TRUE(a->says("* sealing with key " + right.id() + "; opened 0 "));
    for (const char* text : {"refused 0 ", " 0 unsealed", "joined"}) {
        EXPECT_EQ(process_a().out().find(text), std::string::npos) << text;
    }
}

TEST_F(KeyedNodes, SighupChangesKeysAndABadFileChangesNothing) {
    FedProcess b(node("b", "wrong") + " --json" + join_a);
    ASSERT_TRUE(complains(process_a(), wrong.id()));
    write_file(folder / "a", wrong.to_string() + "\n" + right.to_string());
    process_a().signal(SIGHUP);
    ASSERT_TRUE(a->says("* sealing with key " + wrong.id() + ", also accepting " + right.id()));
    ASSERT_TRUE(a->says("* b joined"));

    write_file(folder / "a", "oops");
    process_a().signal(SIGHUP);
    ASSERT_TRUE(complains(process_a(), "keeping the old keys: key file"));
    b.write("still here\n/keys\n");
    EXPECT_TRUE(a->says("<b> still here"));
    EXPECT_TRUE(b.says(R"("ids":[")" + wrong.id() + R"("],"sealed":)"));
}

#endif

} // namespace
} // namespace taut::tools::test
