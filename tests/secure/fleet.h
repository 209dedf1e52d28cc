#pragma once

#include <map>

#include "recorder.h"
#include "scratch_folder.h"
#include "tamperer.h"
#include "taut/node.h"

namespace taut::test {

/// A host that may run a node with an identity.
struct Robot {
    Endpoint address;
    std::optional<SecureTransport> sealed{};
    std::optional<Tamperer> wrapper{};
    std::optional<Node> node{};
    std::vector<std::string> heard{};
    std::vector<Member> changes{};

    void stop() {
        node.reset();
        sealed.reset();
    }

    bool holds_live(const std::string& name) const {
        const std::optional<Member> member = node->member(name);
        return member && member->live();
    }

    /// The text of its refusals with that cause, since the last call.
    std::string refusals(Refusal::Cause cause) {
        std::string text;
        for (const Refusal& refusal : sealed->take_refusals()) {
            text += refusal.cause == cause ? refusal.text : "";
        }
        return text;
    }
};

/// "a", "b" and "c", joined.
class Fleet : public testing::Test {
protected:
    Fleet() {
        for (const char* name : {"a", "b", "c"}) {
            start(name, authority.issue(name));
        }
        run(std::chrono::seconds(2));
    }

    Robot& host(const std::string& name) {
        const Endpoint address(static_cast<std::uint32_t>(0x0a000001 + hosts.size()), 7000);
        Robot& robot = hosts[name];
        robot.address = robot.address.port() != 0 ? robot.address : address;
        return robot;
    }

    Robot& start(const std::string& where, const Identity& identity, bool wrapped = false,
                 const std::string& introducer = "a") {
        Robot& robot = host(where);
        robot.stop();
        UdpTransport* transport = &robot.sealed.emplace(net.endpoint(robot.address), identity);
        if (wrapped) {
            transport = &robot.wrapper.emplace(*transport);
        }
        Node& node = robot.node.emplace(*transport,
                                        NodeConfig{.name = identity.name(), .metadata = metadata});
        node.on_message([&robot](const Member& from, const Message& message) {
            robot.heard.push_back(from.name + ": " + text_of(message.payload));
        });
        node.on_member([&robot](const Member& member) { robot.changes.push_back(member); });
        node.join({host(introducer).address});
        return robot;
    }

    void run(Duration duration, std::vector<Steppable*> actors = {}) {
        for (auto& [name, robot] : hosts) {
            if (robot.node) {
                actors.push_back(&*robot.node);
            }
        }
        net.run_for(actors, duration);
    }

    void cut(const std::string& one, const std::string& other, double loss = 1) {
        net.set_link(host(one).address, host(other).address, {.loss = loss});
        net.set_link(host(other).address, host(one).address, {.loss = loss});
    }

    bool reaches(const std::string& from, const std::string& to) {
        const std::size_t before = host(to).heard.size();
        host(from).node->send(host(to).node->self().name, Class::ReliableOrdered,
                              bytes_of("secret"));
        run(std::chrono::seconds(3));
        return host(to).heard.size() > before;
    }

    ScratchFolder folder;
    Authority authority = Authority::create();
    std::string metadata = "rack seventeen";
    SimNet net{1, {.delay = std::chrono::milliseconds(2)}};
    Recorder recorder{net, counting_key(0)};
    std::map<std::string, Robot> hosts;
};

} // namespace taut::test
