#include "scenario/warnings.h"

#include <algorithm>

#include "json/writer.h"

namespace taut::lab {
namespace {

constexpr std::size_t max_warnings = 20;
constexpr std::size_t tcp_packet = 1500;

std::string in_ms(Time time) {
    return JsonWriter().value(time).take() + " ms";
}

std::string item_path(std::string_view list, std::size_t index) {
    return std::string(list) + '[' + std::to_string(index) + ']';
}

bool cuts_nobody_off(const Action& partition, const Scenario& scenario) {
    const std::set<std::string_view> side(partition.nodes.begin(), partition.nodes.end());
    const bool of_mesh = scenario.mesh_nodes.contains(partition.nodes.front());
    return side.size() == (of_mesh ? scenario.mesh_nodes.size() : 2);
}

/// Why an action that the run came to did nothing, if so.
std::optional<std::string_view> why_idle(const Action& action, const Scenario& scenario,
                                         Time first_partition) {
    if (action.type == ActionType::Link && action.link == LinkChange{}) {
        return "it sets no key of the link";
    }
    if (action.type == ActionType::Partition && cuts_nobody_off(action, scenario)) {
        return "it names every node; name those of one side";
    }
    if (action.type == ActionType::Heal && !action.when_suspected && action.at < first_partition) {
        return "no partition comes before it";
    }
    if (!action.effect.is_awaited()) {
        return std::nullopt;
    }
    switch (action.type) {
    case ActionType::Send:
        return "the sender was down, or the workload had not started or had made its \"messages\"";
    case ActionType::Pause:
        return "the node was not running";
    case ActionType::Drop:
        return "no such packet was sent from then on";
    default:
        return action.when_suspected ? std::optional("no suspicion came") : std::nullopt;
    }
}

} // namespace

Warnings::Warnings(const Scenario& scenario, Time end) : scenario_(scenario), end_(end) {
    if (scenario.warmup > Duration{}) {
        check_time("warmupMs", "nothing is measured, since the warm-up lasts until",
                   scenario.warmup);
    }
    check_links();
    for (const Flow& flow : scenario.flows) {
        check_flow(flow);
    }
    if (const auto& mesh = scenario.mesh; mesh && mesh->join_over > Duration{}) {
        const std::int64_t count = std::ssize(mesh->nodes);
        check_time("mesh.joinOverMs", "not every node starts, since the last is due at",
                   mesh->join_over * (count - 1) / count);
    }
    check_actions();
}

void Warnings::add(const std::string& path, std::string_view problem) {
    if (lines_.size() < max_warnings) {
        lines_.push_back(path + ": " + std::string(problem));
    } else {
        ++omitted_;
    }
}

std::vector<std::string> Warnings::lines() const {
    std::vector<std::string> lines = lines_;
    if (omitted_ > 0) {
        lines.push_back("and " + std::to_string(omitted_) + " more");
    }
    return lines;
}

void Warnings::check_time(const std::string& path, std::string_view what, Time time) {
    if (time >= end_) {
        add(path, std::string(what) + ' ' + in_ms(time) + " and the run ends at " + in_ms(end_));
    }
}

void Warnings::check_links() {
    const Impairments& link = scenario_.link.impairments;
    bool loses = link.loss > 0;
    bool has_rate = link.rate || scenario_.link.capacity;
    std::size_t mtu = scenario_.link.mtu;
    for (const auto* changes : {&scenario_.link_exceptions, &scenario_.actions}) {
        for (const Action& change : *changes) {
            loses = loses || change.link.loss > 0.0;
            has_rate =
                has_rate || change.link.rate_mbps > 0.0 || change.link.capacity.value_or(nullptr);
            mtu = change.link.mtu > 0U && change.link.mtu < tcp_packet ? *change.link.mtu : mtu;
        }
    }
    if (link.fade > Duration{} && !loses) {
        add("link.fadeMs", "no effect, since no link has any \"loss\"");
    }
    if (link.queue != Impairments{}.queue && !has_rate) {
        add("link.queueBytes", "no effect, since no link has a \"rateMbps\"");
    }
    if (scenario_.sharing != Sharing::None && !has_rate) {
        add("shared", "no queue forms, since no link has a \"rateMbps\"");
    }
    if (link.rate && scenario_.link.capacity) {
        add("link.rateMbps", "no effect where a link has a \"capacity\"");
    }
    if (mtu > 0 && mtu < tcp_packet && std::ranges::any_of(scenario_.flows, &Flow::over_tcp)) {
        add("mtu", "the TCP model does not search for it, and loses every full segment");
    }
    for (std::size_t i = 0; i < scenario_.link_exceptions.size(); ++i) {
        if (scenario_.link_exceptions[i].link == LinkChange{}) {
            add(item_path("links", i), "no effect, since it sets no key of the link");
        }
    }
}

void Warnings::check_flow(const Flow& flow) {
    const Workload& workload = flow.workload;
    const std::string path = item_path("flows", flow.index) + ".workload.";
    if (workload.start > Time{}) {
        check_time(path + "startMs", "nothing is sent, since it starts at", workload.start);
    }
    if (workload.stop <= workload.start) {
        add(path + "stopMs", "nothing is sent, since it is not after \"startMs\"");
    }
    const auto only_for_taut = [&](const char* key, bool is_set) {
        if (is_set && !flow.over_taut()) {
            add(path + key,
                "no effect over " + std::string(flow.over_tcp() ? "TCP" : flow.transport_name));
        }
    };
    only_for_taut("class", workload.cls != Class::ReliableOrdered);
    only_for_taut("channel", workload.first_channel != 0);
    only_for_taut("channels", workload.channels != 1);
    only_for_taut("ttlMs", workload.ttl.has_value());
    only_for_taut("latest", workload.latest);
}

void Warnings::check_actions() {
    Time first_partition = Time::max();
    for (const Action& action : scenario_.actions) {
        if (action.type == ActionType::Partition) {
            first_partition = std::min(first_partition, action.at);
        }
    }
    for (std::size_t i = 0; i < scenario_.actions.size(); ++i) {
        const Action& action = scenario_.actions[i];
        if (action.at >= end_) {
            check_time(item_path("actions", i), "no effect, since it is due at", action.at);
        } else if (const auto reason = why_idle(action, scenario_, first_partition)) {
            add(item_path("actions", i), "no effect, since " + std::string(*reason));
        }
    }
}

} // namespace taut::lab
