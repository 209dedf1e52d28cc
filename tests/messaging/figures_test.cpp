// The tails of `send`, by request and by topic. Each p99 pools several seeds.

#include "messaging/rig.h"

namespace taut::rig {
namespace {

struct Row {
    Impairments link;
    double most_ms = 0;
    double most_ms_with_repair = 0;
    std::size_t size = 512;
    Duration interval{}; ///< Zero for request and reply.
};

void ask_in_turn(Cluster& mesh, std::size_t size, std::vector<double>& delays) {
    mesh[1].serve("echo",
                  [](const Member&, ByteSpan bytes, const Responder& r) { r.reply(bytes); });
    for (std::size_t i = 0; i < 1100; ++i) {
        const Time start = mesh.now();
        std::optional<RequestStatus> status;
        mesh[0].request("node-1", "echo", test::Bytes(size), 5s,
                        [&](const Reply& reply) { status = reply.status; });
        mesh.run_for(6s, [&] { return status.has_value(); });
        ASSERT_EQ(status, RequestStatus::Replied);
        if (i >= 100) {
            delays.push_back(ms(mesh.now() - start));
        }
    }
}

void stream(Cluster& mesh, const Row& row, std::vector<double>& delays) {
    const Listener listener(mesh, 1, "robot/*/pose");
    mesh.run_for(2s);
    const Time start = mesh.now();
    constexpr std::size_t count = 3000;
    for (std::size_t i = 0; i < count; ++i) {
        mesh[0].publish("robot/7/pose", ordered, bytes_of(numbered(i, row.size)));
        mesh.run_for(row.interval);
    }
    mesh.run_for(2s);
    ASSERT_EQ(listener.texts.size(), count);
    const std::vector<double> all = listener.delays(start, row.interval);
    delays.insert(delays.end(), all.begin() + 1s / row.interval, all.end());
}

double p99_of(const Row& row, double redundancy) {
    std::vector<double> delays;
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        Cluster mesh(seed, radio, {.session = {.redundancy = redundancy}});
        mesh.net.set_default({.delay = row.link.delay});
        mesh.form(2);
        mesh.net.set_default(row.link);
        row.interval == 0s ? ask_in_turn(mesh, row.size, delays) : stream(mesh, row, delays);
    }
    return p99(delays);
}

struct MessagingFigures : testing::TestWithParam<Row> {};

TEST_P(MessagingFigures, AreWithinTwoMillisecondsOfThoseOfSend) {
    const Row& row = GetParam();
    const double plain = p99_of(row, 0);
    const double repaired = p99_of(row, 4);
    RecordProperty("p99_ms", std::to_string(plain) + ", with repair " + std::to_string(repaired));
    EXPECT_LE(plain, row.most_ms + 2);
    EXPECT_LE(repaired, row.most_ms_with_repair + 2);
}

INSTANTIATE_TEST_SUITE_P(, MessagingFigures,
                         testing::Values(Row{{.delay = 15ms}, 32, 32},
                                         Row{{.loss = 0.05, .delay = 15ms}, 65, 34},
                                         Row{{.loss = 0.2, .delay = 15ms}, 135, 36},
                                         Row{{.loss = 0.05, .delay = 15ms, .fade = 20ms}, 100, 88},
                                         Row{{.loss = 0.05, .delay = 1ms}, 30, 5},
                                         Row{{.loss = 0.05, .delay = 15ms}, 80, 21, 64, 1ms},
                                         Row{{.loss = 0.1, .delay = 15ms}, 88, 30, 512, 3333us}),
                         [](const auto& row) { return std::to_string(row.index); });

} // namespace
} // namespace taut::rig
