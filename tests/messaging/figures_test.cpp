// The tails and the wire bytes of `send`, by request and by topic. Each figure pools several seeds.

#include "messaging/rig.h"

namespace taut::rig {
namespace {

struct Figures {
    double p99_ms = 0;
    double wire = 0; ///< IP bytes both ways for each byte of payload.
};

struct Row {
    Impairments link;
    Figures most;
    Figures most_with_repair;
    std::size_t size = 512;
    Duration interval{}; ///< Zero for request and reply.
};

struct Samples {
    std::vector<double> delays;
    double wire_bytes = 0;
    double payload_bytes = 0;
};

/// Without gossip, which does not depend on the workload, and has figures of its own.
double ip_bytes(Cluster& mesh) {
    constexpr std::uint64_t headers = 28;
    std::uint64_t bytes = mesh.net.stats().bytes + headers * mesh.net.stats().datagrams;
    for (const NodeStats& stats : {mesh[0].stats(), mesh[1].stats()}) {
        bytes -= stats.gossip_bytes_sent + headers * stats.gossip_sent;
    }
    return static_cast<double>(bytes);
}

void ask_in_turn(Cluster& mesh, std::size_t size, Samples& samples) {
    mesh[1].serve("echo",
                  [](const Member&, ByteSpan bytes, const Responder& r) { r.reply(bytes); });
    for (std::size_t i = 0; i < 2100; ++i) {
        const Time start = mesh.now();
        const double before = ip_bytes(mesh);
        std::optional<RequestStatus> status;
        mesh[0].request("node-1", "echo", test::Bytes(size), 5s,
                        [&](const Reply& reply) { status = reply.status; });
        mesh.run_for(6s, [&] { return status.has_value(); });
        ASSERT_EQ(status, RequestStatus::Replied);
        if (i >= 100) {
            samples.delays.push_back(ms(mesh.now() - start));
            samples.wire_bytes += ip_bytes(mesh) - before;
            samples.payload_bytes += 2 * static_cast<double>(size);
        }
    }
}

void stream(Cluster& mesh, const Row& row, Samples& samples) {
    const Listener listener(mesh, 1, "robot/*/pose");
    mesh.run_for(2s);
    const Time start = mesh.now();
    constexpr std::int64_t count = 3000;
    const std::int64_t warm_up = 1s / row.interval;
    for (std::int64_t i = 0; i < count; ++i) {
        const double before = ip_bytes(mesh);
        mesh[0].publish("robot/7/pose", ordered, bytes_of(numbered(i, row.size)));
        mesh.run_for(row.interval);
        if (i >= warm_up) {
            samples.wire_bytes += ip_bytes(mesh) - before;
            samples.payload_bytes += static_cast<double>(row.size);
        }
    }
    mesh.run_for(2s);
    ASSERT_EQ(std::ssize(listener.texts), count);
    const std::vector<double> all = listener.delays(start, row.interval);
    samples.delays.insert(samples.delays.end(), all.begin() + warm_up, all.end());
}

Figures figures_of(const Row& row, double redundancy) {
    Samples samples;
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        Cluster mesh(seed, radio, {.session = {.redundancy = redundancy}});
        mesh.net.set_default({.delay = row.link.delay});
        mesh.form(2);
        mesh.net.set_default(row.link);
        row.interval == 0s ? ask_in_turn(mesh, row.size, samples) : stream(mesh, row, samples);
    }
    return {p99(samples.delays), samples.wire_bytes / samples.payload_bytes};
}

struct MessagingFigures : testing::TestWithParam<Row> {};

TEST_P(MessagingFigures, AreThoseOfSendWithinTwoMilliseconds) {
    const Row& row = GetParam();
    for (const auto& [redundancy, most] : {std::pair(0, row.most), {4, row.most_with_repair}}) {
        SCOPED_TRACE(redundancy);
        const Figures found = figures_of(row, redundancy);
        RecordProperty("redundancy_" + std::to_string(redundancy),
                       std::to_string(found.p99_ms) + " ms, wire " + std::to_string(found.wire));
        EXPECT_LE(found.p99_ms, most.p99_ms + 2);
        EXPECT_LE(found.wire, most.wire);
    }
}

INSTANTIATE_TEST_SUITE_P(
    , MessagingFigures,
    testing::Values(Row{{.delay = 15ms}, {32, 1.15}, {32, 1.15}},
                    Row{{.loss = 0.05, .delay = 15ms}, {65, 1.30}, {34, 2.6}},
                    Row{{.loss = 0.2, .delay = 15ms}, {135, 1.72}, {36, 4.8}},
                    Row{{.loss = 0.05, .delay = 15ms, .fade = 20ms}, {100, 1.30}, {88, 3.0}},
                    Row{{.loss = 0.05, .delay = 1ms}, {30, 1.30}, {5, 2.6}},
                    Row{{.loss = 0.05, .delay = 15ms}, {80, 2.4}, {21, 3.0}, 64, 1ms},
                    Row{{.loss = 0.1, .delay = 15ms}, {88, 1.45}, {30, 2.0}, 512, 3333us}),
    [](const auto& row) { return std::to_string(row.index); });

} // namespace
} // namespace taut::rig
