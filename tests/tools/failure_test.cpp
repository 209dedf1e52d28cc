// Transfers that fail: each gives one line that names the cause, and harms nothing.

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

#include "descriptor.h"
#include "file/protocol.h"
#include "support/bytes.h"
#include "taut/event_loop.h"
#include "taut/session.h"
#include "transfer_fixture.h"
#include "wire/envelope.h"

namespace taut::tools::test {
namespace {

using namespace std::chrono_literals;

class TransferFailure : public TransferFixture {
protected:
    TransferFailure() {
        write_file(folder / "in", "");
        std::filesystem::resize_file(folder / "in", 20'000'000);
        write_file(folder / "out", "precious");
    }

    void TearDown() override {
        std::filesystem::remove(folder / "pipe");
        EXPECT_EQ(folder.listing(), "in out ");
        EXPECT_TRUE(read_file(folder / "out") == "precious");
    }

    Process send_slowly(const std::string& flags = "") {
        return send("--in in --rate 4M " + flags);
    }

    /// Both ends of a pipe named `pipe`, which nobody reads or writes.
    detail::Descriptor stalled_pipe() {
        mkfifo((folder / "pipe").c_str(), 0600);
        return detail::Descriptor(open((folder / "pipe").c_str(), O_RDWR | O_CLOEXEC));
    }

    /// Plays a sender that says just this, to a real receiver.
    void expect_refusal(const std::vector<file::Bytes>& messages, const std::string& cause) {
        Process receiver = receive();
        RealUdpTransport transport(sender_at);
        Session session(transport, receiver_at, {.cluster = "taut-file"});
        session.on_message([](const Message&) {});
        for (const file::Bytes& message : messages) {
            ASSERT_TRUE(session.send(Class::ReliableOrdered, message));
        }
        EventLoop loop;
        loop.add(session);
        eventually([&] {
            loop.run_once(5ms);
            return !receiver.running();
        });
        expect_failure(receiver, cause);
    }
};

TEST_F(TransferFailure, MistakesOnTheCommandLine) {
    for (const std::string flags :
         {"--rate 50MB", "--rate fast", "--rate 5", "--rate nan", "--window 0", "--window -1",
          "--window 99999999999", "--timeout 0", "--timeout inf", "--wait 0", "--wait 5m"}) {
        Process sender = send("--in in " + flags);
        expect_failure(sender, flags.substr(0, flags.find(' ')) + ": expected", 2);
    }
    Process misplaced = receive("--out out --rate 5M");
    expect_failure(misplaced, "--rate: only send_file takes this", 2);
    Process incomplete = receive("");
    expect_failure(incomplete, "--out is required", 2);
}

TEST_F(TransferFailure, BadInputs) {
    for (const auto& [flags, cause] : std::map<std::string, std::string>{
             {"--in missing", "send_file: cannot read 'missing': No such file or directory"},
             {"--in .", "'.' is a directory"},
             {"--in 'a\n\x1b[2Jb'", R"(cannot read 'a\x0a\x1b[2Jb')"},
             {"--in - <&-", "cannot read standard input"}}) {
        Process sender = send(flags);
        expect_failure(sender, cause);
    }
}

TEST_F(TransferFailure, BadOutputsAreRefusedBeforeASenderComes) {
    for (const auto& [flags, cause] : std::map<std::string, std::string>{
             {"--out .", "not of a directory"},
             {"--out new/", "not of a directory"},
             {"--out missing/file", "cannot write 'missing/file': No such file or directory"},
             {"--out in/file", "Not a directory"},
             {"--out " + std::string(256, 'n'), "File name too long"},
             {"--out - >&-", "cannot write standard output"}}) {
        Process receiver = receive(flags);
        expect_failure(receiver, cause);
    }
}

TEST_F(TransferFailure, ABusyPort) {
    const RealUdpTransport squatter(receiver_at);
    Process receiver = receive();
    expect_failure(receiver, "cannot bind " + receiver_at.to_string() + ": Address already in use");
}

TEST_F(TransferFailure, AnEndThatIsItsOwnPeer) {
    Process sender = shell(command("send_file", sender_at, sender_at, "--in in"));
    expect_failure(sender, "the same address", 2);
}

TEST_F(TransferFailure, NobodyComes) {
    Process sender = send("--in in --wait 0.2");
    expect_failure(sender, "no answer from recv_file at " + receiver_at.to_string() +
                               " in 0.2 s; is it running, with --peer " + sender_at.to_string());
    Process receiver = receive("--out out --wait 0.2");
    expect_failure(receiver, "no answer from send_file");
}

TEST_F(TransferFailure, TwoSenders) {
    Process first = send();
    Process second = shell(command("send_file", receiver_at, sender_at, "--in in"));
    expect_failure(first, "both ends are send_file");
    expect_failure(second, "both ends are send_file");
}

TEST_F(TransferFailure, AFullDeviceIsReportedAtBothEnds) {
    Process receiver = receive("--out - >/dev/full");
    Process sender = send();
    expect_failure(receiver, "No space left on device");
    expect_failure(sender, "failed: cannot write standard output: No space left on device");
}

TEST_F(TransferFailure, AWriteThatFailsMidway) {
    Process receiver =
        shell("ulimit -f 1000; " + command("recv_file", receiver_at, sender_at, "--out out"));
    Process sender = send("--in /dev/zero"); // Of no known size.
    expect_failure(receiver, "cannot write 'out': File too large");
    expect_failure(sender, "cannot write 'out': File too large");
}

TEST_F(TransferFailure, AFileOverTheSizeLimitIsRefusedAtOnce) {
    Process receiver =
        shell("ulimit -f 1000; " + command("recv_file", receiver_at, sender_at, "--out out"));
    Process sender = send();
    expect_failure(receiver, "File too large: 20.0 MB, where ulimit -f allows");
    expect_failure(sender, "File too large: 20.0 MB, where ulimit -f allows");
}

TEST_F(TransferFailure, ASignalEndsAReceiverWhoseStandardErrorIsStalled) {
    const auto pipe = stalled_pipe();
    fill(pipe.get());
    Process receiver = receive("--out out 2>pipe");
    Process sender = send_slowly();
    ASSERT_TRUE(is_under_way(receiver));
    receiver.signal(SIGTERM);
    EXPECT_EQ(receiver.wait(), -SIGTERM);
    expect_failure(sender, "failed: stopped by a signal");
}

TEST_F(TransferFailure, AnOutputPipeThatCloses) {
    auto pipe = stalled_pipe();
    Process receiver = receive("--out - >pipe");
    Process sender = send();
    ASSERT_TRUE(is_under_way(receiver));
    pipe = {};
    expect_failure(receiver, "Broken pipe");
    expect_failure(sender, "Broken pipe");
}

TEST_F(TransferFailure, AnInputThatChanges) {
    Process receiver = receive();
    Process sender = send("--in in --rate 40M --window 16");
    ASSERT_TRUE(is_under_way(receiver));
    std::filesystem::resize_file(folder / "in", 10);
    expect_failure(sender, "'in' changed while it was being sent");
    expect_failure(receiver, "'in' changed while it was being sent");
}

TEST_F(TransferFailure, TheSenderIsKilled) {
    Process receiver = receive("--out out --timeout 1");
    Process sender = send_slowly();
    ASSERT_TRUE(is_under_way(receiver));
    sender.signal(SIGKILL);
    expect_failure(receiver,
                   "send_file at " + sender_at.to_string() + " stopped answering for 1 s");
}

TEST_F(TransferFailure, TheReceiverIsKilledWhileTheInputIsStalled) {
    const auto pipe = stalled_pipe();
    Process receiver = receive();
    Process sender = send("--in pipe --timeout 1 --wait 60");
    ASSERT_EQ(write(pipe.get(), noise(65'000).data(), 65'000), 65'000);
    ASSERT_TRUE(is_under_way(receiver));
    receiver.signal(SIGKILL);
    expect_failure(sender, "stopped answering");
}

TEST_F(TransferFailure, TheSenderIsRestarted) {
    Process receiver = receive();
    {
        const Process first = send_slowly();
        ASSERT_TRUE(is_under_way(receiver));
    }
    Process second = send();
    expect_failure(receiver, "was restarted during the transfer");
    expect_failure(second, "was restarted during the transfer");
}

TEST_F(TransferFailure, TheReceiverIsRestarted) {
    Process sender = send_slowly();
    {
        const Process first = receive();
        ASSERT_TRUE(is_under_way(first));
    }
    Process second = receive();
    expect_failure(sender, "was restarted during the transfer");
    expect_failure(second, "was restarted during the transfer");
}

TEST_F(TransferFailure, ASignalToTheReceiverIsRelayed) {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        Process receiver = receive();
        Process sender = send_slowly();
        ASSERT_TRUE(is_under_way(receiver));
        receiver.signal(signal);
        expect_failure(receiver, "stopped by a signal", -signal);
        expect_failure(sender, "failed: stopped by a signal");
    }
}

TEST_F(TransferFailure, ASignalToTheSenderReachesAStalledReceiver) {
    const auto pipe = stalled_pipe();
    Process receiver = receive("--out pipe");
    Process sender = send();
    ASSERT_TRUE(is_under_way(receiver));
    sender.signal(SIGINT);
    expect_failure(sender, "stopped by a signal", -SIGINT);
    expect_failure(receiver, "failed: stopped by a signal");
}

TEST_F(TransferFailure, ASenderOfWireVersionOneIsReported) {
    file::Bytes hello =
        taut::test::from_hex("20 00000000 0100000000000000 02000000 00000000 00001000 00081700 b004"
                             "0000000000000000 e8030000 40 08 e803000000000000 00000000");
    wire::Checksum("taut-file").fill(hello);
    const Process receiver = receive();
    RealUdpTransport old_sender(sender_at);
    EXPECT_TRUE(eventually([&] {
        old_sender.send(std::array{Datagram{receiver_at, hello}});
        return receiver.err().find("another version of taut's wire format") != std::string::npos;
    }));
}

TEST_F(TransferFailure, AWrongDigest) {
    const file::Bytes data(100);
    expect_refusal({file::encode(file::Offer{.lead = 1000}), file::encode(file::Data{data}),
                    file::encode(file::End{})},
                   "the file was damaged on the way");
}

TEST_F(TransferFailure, AFileThatCannotFitIsRefusedAtOnce) {
    expect_refusal({file::encode(file::Offer{.lead = 1000, .size = std::uint64_t{1} << 60})},
                   "No space left on device for 1.2 EB");
}

TEST_F(TransferFailure, ASenderThatBreaksTheProtocol) {
    const file::Bytes data(1001);
    file::Bytes later_version = file::encode(file::Offer{});
    later_version[1] = std::byte{2};
    expect_refusal({later_version}, "version 2");
    expect_refusal({file::Bytes{}}, "cut short");
    expect_refusal({file::Bytes{std::byte{99}}}, "unknown kind");
    expect_refusal({file::encode(file::Offer{.lead = file::max_lead + 1})}, "window is larger");
    expect_refusal({file::encode(file::Offer{.lead = 1000}), file::encode(file::Data{data})},
                   "further ahead");
    expect_refusal({file::encode(file::Failed{"\x1b[2J\nx"})}, R"(failed: \x1b[2J\x0ax)");
}

} // namespace
} // namespace taut::tools::test
