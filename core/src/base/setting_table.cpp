#include "base/setting_table.h"

#include "base/setting_rows.h"

namespace taut::detail {
namespace {

using namespace std::chrono_literals;
using namespace setting_rows;
using enum SettingReach;

constexpr double gib = 1 << 30;
constexpr Duration a_year = 24h * 365;
constexpr std::array congestion_names{"adaptive", "fixed"};

// clang-format off
constexpr std::array config_rows{
    row<&Config::window_pkts>("window_pkts", "windowPackets", whole(1, 1 << 20, "packets"),
        Scenarios, "Most data packets in flight."),
    row<&Config::rto_floor>("rto_floor", "rtoFloorMs", duration(0s, 1min),
        Scenarios, "The least retransmission timeout."),
    row<&Config::peer_timeout>("peer_timeout", "peerTimeoutMs", duration(1ms, a_year),
        Scenarios, "How long sending may go unanswered."),
    row<&Config::cluster>("cluster", "cluster", text,
        JavaScript, "Clusters with different names ignore each other."),
    row<&Config::redundancy>("redundancy", "redundancy", real(0, 16),
        Scenarios, "Most repair bytes per data byte."),
    row<&Config::max_message>("max_message", "maxMessage", whole(0, gib, "bytes"),
        JavaScript, "The longest message to send or accept."),
    row<&Config::max_datagram>("max_datagram", "maxDatagram", whole(128, 65'507, "bytes", 900),
        Scenarios, "The longest UDP payload."),
    row<&Config::send_buffer>("send_buffer", "sendBuffer", whole(1, gib, "bytes"),
        JavaScript, "What each channel holds until its outcome."),
    row<&Config::receive_buffer>("receive_buffer", "receiveBuffer", whole(1, gib, "bytes"),
        JavaScript, "What the peer may have sent and not yet seen delivered."),
    row<&Config::max_rate>("max_rate", "maxRateMbps", rate(1000),
        Scenarios, "A cap on the sending rate to one peer."),
    row<&Config::priorities>("priorities", "priorities", per_channel(0, 7),
        Scenarios, "Each step doubles a busy channel's share of the link."),
    row<&Config::allow_plaintext>("allow_plaintext", "allowPlaintext", flag,
        Native, "Lets unsealed datagrams go to, and come from, other machines."),
    row<&Config::congestion>("congestion", "congestion", choice(congestion_names),
        Scenarios, "Whether what is in flight follows the path, or is always the whole window."),
};

constexpr std::array swim_rows{
    row<&SwimConfig::probe_interval>("probe_interval", "probeIntervalMs", duration(1ns, a_year),
        Scenarios, "How often a node probes one other."),
    row<&SwimConfig::probe_timeout>("probe_timeout", "probeTimeoutMs", duration(1ns, a_year),
        Scenarios, "The least wait for each attempt of a probe."),
    row<&SwimConfig::probe_attempts>("probe_attempts", "probeAttempts", whole(1, 16),
        Scenarios, "Attempts before an accusation."),
    row<&SwimConfig::indirect_probes>("indirect_probes", "indirectProbes", whole(0, 16),
        Scenarios, "Helpers asked in each later attempt."),
    row<&SwimConfig::suspicion_timeout>("suspicion_timeout", "suspicionTimeoutMs", duration(1ns, a_year),
        Scenarios, "The least time that a suspect has to answer."),
    row<&SwimConfig::unconfirmed_factor>("unconfirmed_factor", "unconfirmedFactor", whole(1, 16),
        Scenarios, "How many times as long an unconfirmed suspicion lasts."),
    row<&SwimConfig::max_slowdown>("max_slowdown", "maxSlowdown", whole(1, 16),
        Scenarios, "A node that doubts its health counts the probe's timeout up to this many times."),
    row<&SwimConfig::gossip_interval>("gossip_interval", "gossipIntervalMs", duration(1ns, a_year),
        Scenarios, "The time between rounds of pushing news."),
    row<&SwimConfig::gossip_fanout>("gossip_fanout", "gossipFanout", whole(1, 16),
        Scenarios, "Members told in each round."),
    row<&SwimConfig::sync_interval>("sync_interval", "syncIntervalMs", duration(1ns, a_year),
        Scenarios, "The least time between state exchanges."),
    row<&SwimConfig::redial_interval>("redial_interval", "redialIntervalMs", duration(1ns, a_year),
        Scenarios, "How often to try dead members and absent introducers."),
    row<&SwimConfig::join_timeout>("join_timeout", "joinTimeoutMs", duration(1ns, a_year),
        JavaScript, "How long a join may go unanswered before that is reported."),
    row<&SwimConfig::forget_after>("forget_after", "forgetAfterMs", duration(1ns, a_year),
        Scenarios, "How long a member that died or left is remembered."),
    row<&SwimConfig::max_members>("max_members", "maxMembers", whole(2, 65'536),
        JavaScript, "The most members to hold, self included."),
};
// clang-format on

constexpr std::array presets{
    SwimPreset{"lan", SwimConfig::lan},
    SwimPreset{"slowLink", SwimConfig::slow_link},
    SwimPreset{"patient", SwimConfig::patient},
};

} // namespace

std::span<const SettingOf<Config>> settings_of(const Config& /*tag*/) {
    return config_rows;
}

std::span<const SettingOf<SwimConfig>> settings_of(const SwimConfig& /*tag*/) {
    return swim_rows;
}

std::span<const SwimPreset> swim_presets() {
    return presets;
}

} // namespace taut::detail
