#pragma once

#include <deque>

#include "narrow/frames.h"
#include "taut/node.h"

namespace taut::test {

/// Nodes named by their numbers, which have joined one another over wide links.
class Crowd {
public:
    /// `first` is for node 0, and the others have the defaults.
    explicit Crowd(std::size_t count, const NodeConfig& first = {}, std::uint64_t seed = 1,
                   const Impairments& link = {.delay = 15ms})
        : net(seed, link), received(count), delivered_to(count) {
        for (std::size_t i = 0; i < count; ++i) {
            NodeConfig config = i == 0 ? first : NodeConfig{};
            config.name = name(i);
            Node& node = nodes_.emplace_back(net.endpoint(address(i)), config);
            node.on_message([this, i](const Member& from, const Message& message) {
                delivered_to[i] += message.payload.size();
                received[index(from)] += message.payload.size();
                if (on_message) {
                    on_message(i, message);
                }
            });
            node.on_member([this](const Member& member) {
                suspicions += member.state == MemberState::Suspect ? 1 : 0;
                deaths += member.state == MemberState::Dead ? 1 : 0;
            });
            node.join({address(0)});
            actors_.push_back(&node);
        }
        run(5s);
        for (const Node& node : nodes_) {
            EXPECT_EQ(node.members().size(), count);
        }
    }

    static Endpoint address(std::size_t i) { return {static_cast<std::uint32_t>(i + 1), 1}; }
    static std::string name(std::size_t i) { return std::to_string(i); }
    static std::size_t index(const Member& member) { return std::stoul(member.name); }

    Node& operator[](std::size_t i) { return nodes_[i]; }
    std::size_t size() const { return nodes_.size(); }
    void run(Duration duration) { net.run_for(actors_, duration); }

    /// Everything that node 0 sends passes through one queue.
    void narrow_uplink(Impairments link) {
        link.bottleneck = 1;
        for (std::size_t i = 1; i < size(); ++i) {
            net.set_link(address(0), address(i), link);
        }
    }

    /// Node 0 keeps its buffer for each of the others full.
    void send_flat_out(std::size_t message_size = 4000, unsigned channel = 0) {
        const auto fill = [=, this](const std::string& to) {
            const std::vector<std::byte> payload(message_size);
            while (nodes_[0].send(to, Class::ReliableOrdered, payload, {.channel = channel})) {
            }
        };
        nodes_[0].on_writable([fill](const Member& member) { fill(member.name); });
        for (std::size_t i = 1; i < size(); ++i) {
            fill(name(i));
        }
    }

    /// The bits of payload a second that each node is handed over the next `length`.
    std::vector<double> rates_over(Duration length) {
        std::ranges::fill(delivered_to, 0);
        run(length);
        std::vector<double> rates;
        rates.reserve(delivered_to.size());
        for (const std::size_t bytes : delivered_to) {
            rates.push_back(8.0 * static_cast<double>(bytes) /
                            std::chrono::duration<double>(length).count());
        }
        return rates;
    }

    SimNet net;
    std::vector<std::size_t> received; ///< Bytes of payload, by sender.
    std::vector<std::size_t> delivered_to;
    std::function<void(std::size_t receiver, const Message&)> on_message;
    std::size_t suspicions = 0;
    std::size_t deaths = 0;

private:
    std::deque<Node> nodes_;
    std::vector<Steppable*> actors_;
};

} // namespace taut::test
