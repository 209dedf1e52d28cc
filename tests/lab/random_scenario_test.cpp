#include "base/random.h"
#include "lab_support.h"

namespace taut::lab::test {
namespace {

/// Draws valid scenarios that mix workloads, transports, links and actions.
class Generator {
public:
    explicit Generator(std::uint64_t seed) : random_(seed) {
        scenario_ = {{"seed", seed}, {"durationMs", 3000}, {"actions", Json::array()}};
        scenario_["link"] = link();
        scenario_.update(
            draw(R"({"shared": [null, "bottleneck", "channel"], "sampleMs": [null, 250],
            "lossBy": [null, null, "message"]})"));
        if (random_.chance(0.5)) {
            add_mesh();
        } else {
            add_pair();
        }
        for (std::uint64_t left = random_.below(5); left > 0; --left) {
            add_action();
        }
    }

    const Json& scenario() const { return scenario_; }

private:
    Json any_of(const Json& choices) {
        return choices[static_cast<std::size_t>(random_.below(choices.size()))];
    }

    /// Gives each key one of its choices, where null leaves it out.
    Json draw(std::string_view choices) {
        const Json keys = parse(choices);
        Json drawn = Json::object();
        for (const auto& item : keys.items()) {
            if (const Json value = any_of(item.value()); !value.is_null()) {
                drawn[item.key()] = value;
            }
        }
        return drawn;
    }

    Json link() {
        return draw(R"({"delayMs": [0, 1, 15, 40], "loss": [0, 0.05, 0.3],
            "jitterMs": [null, null, 5], "fadeMs": [null, null, 20], "duplicate": [null, null, 0.1],
            "corrupt": [null, null, 0.1], "rateMbps": [null, null, 1], "mtu": [null, null, 1500, 576]})");
    }

    Json session() {
        return draw(R"({"windowPackets": [null, 1, 256], "redundancy": [null, 2],
            "peerTimeoutMs": [null, 500], "maxDatagram": [null, 900], "maxRateMbps": [null, 2]})");
    }

    Json workload(bool has_classes) {
        Json workload = draw(R"({"type": ["stream", "requestReply", "bulk", "live"],
            "bytes": [4, 512, 3000], "messages": [1, 2, 500], "startMs": [null, 1000], "stopMs": [null, null, 2000]})");
        if (workload["type"] == "stream") {
            workload.update(draw(R"({"perSecond": [1, 50, 1000]})"));
        } else if (workload["type"] == "requestReply") {
            workload["giveUpMs"] = 300;
        }
        if (has_classes) {
            workload.update(draw(R"({"class": [0, 1, 2], "channels": [1, 3],
                "ttlMs": [null, null, 30], "latest": [null, null, true]})"));
        }
        return workload;
    }

    void add_mesh() {
        nodes_ = parse(R"(["a", "b", "c"])");
        scenario_["mesh"] = {{"nodes", nodes_}};
        scenario_["mesh"].update(
            draw(R"({"topology": [null, "chain"], "nat": [null, [{"node": "c"}]]})"));
        scenario_["mesh"]["session"] = session();
        for (const char* name : {"first", "second"}) {
            Json flow = draw(R"({"from": ["a", "c"], "to": ["b"]})");
            flow["name"] = name;
            flow["workload"] = workload(true);
            scenario_["flows"].push_back(flow);
        }
    }

    void add_pair() {
        nodes_ = parse(R"(["sender", "receiver"])");
        Json flow = draw(R"({"copies": [1, 3]})");
        const std::string type =
            any_of(parse(R"(["taut", "taut", "tcp", "goBackN", "selectiveRepeat"])"));
        flow["transport"] = type == "taut" ? session()
                            : type == "tcp"
                                ? draw(R"({"tuned": [false, true], "congestion": [null, "reno"]})")
                                : draw(R"({"sequenceSpace": [null, 1, 3]})");
        flow["transport"]["type"] = type;
        flow["workload"] = workload(type == "taut");
        scenario_["flows"].push_back(flow);
        if (type == "taut" && random_.chance(0.3)) {
            scenario_["flows"].push_back(
                {{"name", "rider"}, {"over", type}, {"workload", workload(true)}});
        }
    }

    void add_action() {
        const bool has_mesh = scenario_.contains("mesh");
        Json action = draw(R"({"type": ["send", "link", "partition", "heal", "pause", "crash",
            "restart", "drop", "join", "leave", "cut", "mend", "move"]})");
        const std::string type = action["type"];
        action["atMs"] = random_.below(2500);
        if (type == "link") {
            action.update(link());
        } else if (type == "partition") {
            action["nodes"].push_back(any_of(nodes_));
        } else if (type == "drop") {
            action.update(draw(R"({"message": [0, 5], "count": [1, 4]})"));
        } else if (type == "cut" || type == "mend") {
            action.update(
                {{"from", nodes_[0]}, {"to", nodes_[1]}, {"oneWay", random_.chance(0.5)}});
        } else if (type == "join") {
            action["node"] = "late" + std::to_string(scenario_["actions"].size());
        } else if (type != "send" && type != "heal") {
            action["node"] = any_of(nodes_);
        }
        if (type == "pause") {
            action["forMs"] = 700;
        }
        if (type == "send" ? has_live_flow() : has_mesh || (type != "join" && type != "leave")) {
            scenario_["actions"].push_back(action);
        }
    }

    bool has_live_flow() const {
        return std::ranges::any_of(scenario_["flows"], [](const Json& flow) {
            return flow["workload"]["type"] == "live";
        });
    }

    detail::Random random_;
    Json scenario_;
    Json nodes_;
};

TEST(RandomScenarios, RunToTheirEndWithOneReportWhetherOrNotTheyAreTraced) {
    for (std::uint64_t seed = 1; seed <= 300; ++seed) {
        const Json scenario = Generator(seed).scenario();
        SCOPED_TRACE(scenario.dump());
        Json watched = report_of(scenario, R"({"trace": {"limit": 1}})");
        watched.erase("events");
        watched.erase("eventsOmitted");
        ASSERT_EQ(report_of(scenario), watched);
    }
}

} // namespace
} // namespace taut::lab::test
