#include "rig.h"

#include "wire/bytes.h"

namespace taut::rig {

Mesh::Mesh(std::uint64_t seed, const Impairments& link, NodeConfig base)
    : Cluster(seed, link, std::move(base)) {
    on_start = [this](std::size_t i, Node& node) {
        node.on_message([this, i](const Member& sender, const Message& message) {
            wire::Reader in(message.payload);
            Flow& flow = flows_.at(in.u32());
            EXPECT_EQ(std::pair(number(sender), i), std::pair(flow.from, flow.to));
            EXPECT_EQ(in.u32(), flow.arrived.size());
            flow.arrived.push_back(now());
            if (on_arrival) {
                on_arrival(flow);
            }
        });
    };
}

void Mesh::set_one_way(std::size_t from, std::size_t to, const Impairments& link) {
    net.set_link(address(from), address(to), link);
}

void Mesh::set_both_ways(std::size_t a, std::size_t b, const Impairments& link) {
    set_one_way(a, b, link);
    set_one_way(b, a, link);
}

void Mesh::keep_only(std::size_t count, const Links& links) {
    for (std::size_t a = 0; a < count; ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            set_both_ways(a, b, severed);
        }
    }
    for (const auto& [a, b] : links) {
        net.reset_link(address(a), address(b));
        net.reset_link(address(b), address(a));
    }
}

void Mesh::join_behind_nat(std::size_t i, NatKind kind) {
    Node& node = start(i);
    net.set_nat(address(i), Nat{kind, {static_cast<std::uint32_t>(0xc6336400 + i), 40'000}});
    node.join({address(0)});
}

Duration Mesh::Flow::longest_gap() const {
    Duration longest{};
    for (std::size_t i = 1; i < arrived.size(); ++i) {
        longest = std::max(longest, arrived[i] - arrived[i - 1]);
    }
    return longest;
}

Duration Mesh::Flow::p99(Time since) const {
    std::vector<Duration> delays;
    for (std::size_t i = 0; i < arrived.size(); ++i) {
        if (sent[i] >= since) {
            delays.push_back(arrived[i] - sent[i]);
        }
    }
    return percentile_99(delays);
}

Mesh::Flow& Mesh::flow(std::size_t from, std::size_t to, std::size_t bytes) {
    flows_.push_back({from, to, bytes});
    return flows_.back();
}

void Mesh::send(Flow& flow) {
    const auto place = std::ranges::find_if(flows_, [&](const Flow& one) { return &one == &flow; });
    std::vector<std::byte> payload(flow.bytes);
    wire::Writer out(payload);
    out.u32(static_cast<std::uint32_t>(place - flows_.begin()));
    out.u32(static_cast<std::uint32_t>(flow.sent.size()));
    ASSERT_EQ((*this)[flow.from].send(name(flow.to), Class::ReliableOrdered, payload).status,
              SendStatus::Ok)
        << flow.from << " to " << flow.to;
    flow.sent.push_back(now());
}

void Mesh::stream(Duration duration, Duration interval) {
    for (const Time end = now() + duration; now() < end && !testing::Test::HasFatalFailure();
         run_for(interval)) {
        for (Flow& each : flows_) {
            send(each);
        }
    }
}

bool Mesh::drain(Duration limit) {
    return run_for(limit, [this] { return std::ranges::all_of(flows_, &Flow::complete); });
}

std::uint64_t Mesh::total(std::uint64_t NodeStats::* counter) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < size(); ++i) {
        sum += running(i) ? (*this)[i].stats().*counter : 0;
    }
    return sum;
}

Links chain(std::size_t count) {
    Links links;
    for (std::size_t i = 1; i < count; ++i) {
        links.emplace_back(i - 1, i);
    }
    return links;
}

Duration percentile_99(std::vector<Duration> samples) {
    std::ranges::sort(samples);
    return samples.at(samples.size() * 99 / 100);
}

} // namespace taut::rig
