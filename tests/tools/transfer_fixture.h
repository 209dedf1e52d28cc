#pragma once

#include <random>

#include <gtest/gtest.h>

#include "process.h"
#include "taut/udp.h"

namespace taut::tools::test {

inline std::string noise(std::size_t size) {
    std::mt19937 random(static_cast<unsigned>(size));
    std::string bytes(size, '\0');
    for (char& byte : bytes) {
        byte = static_cast<char>(random());
    }
    return bytes;
}

/// A folder, and two free addresses for the programs under test.
class TransferFixture : public testing::Test {
protected:
    TransferFixture() {
        const RealUdpTransport first(own_loopback());
        const RealUdpTransport second(own_loopback());
        sender_at = first.local_endpoint();
        receiver_at = second.local_endpoint();
    }

    static std::string command(const std::string& program, Endpoint local, Endpoint peer,
                               const std::string& flags) {
        return "exec " + program + " --bind " + local.to_string() + " --peer " + peer.to_string() +
               " " + flags;
    }

    Process shell(const std::string& text) const { return {folder.path(), text}; }

    Process send(const std::string& flags = "--in in") const {
        return shell(command("send_file", sender_at, receiver_at, flags));
    }

    Process receive(const std::string& flags = "--out out") const {
        return shell(command("recv_file", receiver_at, sender_at, flags));
    }

    static void expect_success(Process& sender, Process& receiver) {
        EXPECT_EQ(sender.wait(), 0) << sender.err();
        EXPECT_EQ(receiver.wait(), 0) << receiver.err();
    }

    void expect_copy(const std::string& name = "out") const {
        EXPECT_TRUE(std::filesystem::exists(folder / name));
        EXPECT_TRUE(read_file(folder / name) == read_file(folder / "in"));
    }

    /// One line that holds `cause`, and no digest.
    static void expect_failure(Process& process, const std::string& cause, int status = 1) {
        EXPECT_EQ(process.wait(), status);
        const std::string error = process.err();
        EXPECT_NE(error.find(cause), std::string::npos) << error;
        EXPECT_EQ(error.find('\n'), error.size() - 1) << error;
        EXPECT_EQ(process.out(), "");
    }

    static bool is_under_way(const Process& receiver) {
        return eventually([&] { return receiver.proc_figure("io", "wchar") > 60'000; });
    }

    TemporaryFolder folder;
    Endpoint sender_at;
    Endpoint receiver_at;
};

} // namespace taut::tools::test
