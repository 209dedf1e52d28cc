#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "taut/config.h"
#include "taut/sim_net.h"
#include "taut/swim_config.h"

namespace taut::lab {

inline constexpr std::uint64_t format_version = 1;
inline constexpr std::uint64_t max_seed = (std::uint64_t{1} << 53) - 1; ///< Exact in JavaScript.
inline constexpr std::size_t max_nodes = 2'000;
inline constexpr std::size_t max_flows = 64;
inline constexpr std::size_t max_copies = 256;
inline constexpr std::size_t max_actions = 200'000;
inline constexpr std::uint64_t max_messages = 10'000'000;
inline constexpr std::int64_t max_samples = 100'000;

/// For a mesh in which each pair of nodes has a link of its own kind.
inline constexpr std::size_t max_wired_nodes = 128;

inline constexpr std::string_view sender_name = "sender";
inline constexpr std::string_view receiver_name = "receiver";
inline constexpr std::string_view mesh_name = "mesh";

/// One direction of a link.
struct Link {
    Impairments impairments;
    std::size_t mtu = 0; ///< With the IP header; 0 is none.
    std::shared_ptr<const Capacity> capacity;
    bool is_cut = false;
};

/// The link keys that were given. The others keep the values that they had.
struct LinkChange {
    std::optional<Duration> delay;
    std::optional<Duration> jitter;
    std::optional<double> loss;
    std::optional<Duration> fade;
    std::optional<double> duplicate;
    std::optional<double> corrupt;
    std::optional<double> rate_mbps;
    std::optional<std::size_t> queue;
    std::optional<std::size_t> mtu;
    std::optional<std::shared_ptr<const Capacity>> capacity;

    void apply_to(Link& link) const;
    bool operator==(const LinkChange&) const = default;
};

struct Route {
    std::string from;
    std::string to;
};

enum class TcpCongestion : std::uint8_t { Cubic, Bbr, Reno };

struct TcpConfig {
    bool thin_timeouts = false;
    TcpCongestion congestion = TcpCongestion::Cubic;
    bool timestamps = true;
    Duration rto_floor{};
};

/// Stop-and-wait is Go-Back-N with a window of one.
struct TextbookConfig {
    bool selective = false;
    std::uint64_t window = 1;
    std::uint64_t sequence_space = 2;
    Duration timeout{};
};

enum class WorkloadType : std::uint8_t { RequestReply, Stream, Bulk, Live };

struct Workload {
    WorkloadType type = WorkloadType::Stream;
    std::size_t bytes = 0;
    Time start{};
    Time stop = Time::max();
    std::optional<std::uint64_t> messages;
    double per_second = 0;
    Duration pause{};
    std::optional<Duration> give_up;

    Class cls = Class::ReliableOrdered;
    unsigned first_channel = 0;
    unsigned channels = 1;
    std::optional<Duration> ttl;
    bool latest = false;
};

struct Flow {
    std::string name;
    std::uint32_t index = 0;
    std::uint32_t carrier = 0; ///< The flow whose connection it uses: itself, but for `over`.
    std::string_view transport_name = "taut";
    std::variant<Config, TcpConfig, TextbookConfig, Route> transport; ///< A route is the mesh's.
    Workload workload;
    std::uint32_t copies = 1;

    bool over_tcp() const { return std::holds_alternative<TcpConfig>(transport); }
    bool over_mesh() const { return std::holds_alternative<Route>(transport); }
    bool over_textbook() const { return std::holds_alternative<TextbookConfig>(transport); }
    bool over_taut() const { return !over_tcp() && !over_textbook(); }
};

struct MeshConfig {
    using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

    std::vector<std::string> nodes;
    std::optional<Pairs> topology; ///< Who hears whom, by place in `nodes`. Without it, all do.
    std::vector<std::optional<NatKind>> nats; ///< For each of `nodes`.
    Duration join_over{};
    Config session;
    SwimConfig swim;
};

enum class ActionType : std::uint8_t {
    Send,
    Link,
    Partition,
    Heal,
    Pause,
    Crash,
    Restart,
    Join,
    Leave,
    Drop,
    Cut,
    Mend,
    Move,
};

/// What a packet's `id` spells out.
struct PacketName {
    std::string world; ///< A flow's name, or `mesh_name`.
    std::uint32_t copy = 0;
    Route route;
    Time sent{};
    std::uint32_t index = 0;

    std::string to_string() const;
    static std::optional<PacketName> parse(std::string_view text);
};

/// Whether an action has done anything, where only the run can tell. Copies share the answer.
class Effect {
public:
    void await() { awaited_ = std::make_shared<bool>(true); }
    bool is_awaited() const { return awaited_ && *awaited_; }

    void note() const {
        if (awaited_) {
            *awaited_ = false;
        }
    }

private:
    std::shared_ptr<bool> awaited_;
};

struct Action {
    ActionType type = ActionType::Send;
    Time at{};
    Duration spread{};
    std::optional<std::string> flow;
    std::optional<std::uint32_t> carrier; ///< Of `flow`.
    std::vector<std::string> nodes;       ///< Whom it acts on. For a link: none, or its two ends.

    LinkChange link;
    bool when_suspected = false;
    bool one_way = false;
    Duration pause{};
    std::optional<std::string> via;
    std::optional<PacketName> packet;
    std::optional<std::uint32_t> message;
    std::optional<std::uint64_t> nth;
    std::uint64_t count = 1;

    Effect effect;
};

/// Which links wait in one queue.
enum class Sharing : std::uint8_t { None, Bottleneck, Channel };

struct Scenario {
    std::uint64_t seed = 1;
    Duration duration{};
    Duration warmup{};
    Duration sample_interval{}; ///< 0 is none.
    Link link;
    Sharing sharing = Sharing::None;
    bool loses_by_message = false;
    std::vector<Action> link_exceptions;
    std::vector<Flow> flows;
    std::optional<MeshConfig> mesh;
    std::vector<Action> actions;

    /// The mesh's nodes, those that join later included.
    std::set<std::string, std::less<>> mesh_nodes;

    /// Whether the mesh's links differ by more than `links` says, so that each must be set up.
    bool wires_each_link() const {
        return sharing == Sharing::Bottleneck || (mesh && mesh->topology) ||
               (link.capacity && sharing == Sharing::None);
    }
};

std::string_view name_of(WorkloadType type);
std::string_view name_of(ActionType type);

} // namespace taut::lab
