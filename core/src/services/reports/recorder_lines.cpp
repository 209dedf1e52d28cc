#include "services/reports/recorder_lines.h"

#include <algorithm>

#include "base/trace_names.h"

namespace taut::detail {
namespace {

using MaybeLine = std::optional<RecordedLine>;

RecordedLine passing(JsonLine& json) {
    return {std::move(json), Tape::Keep::Briefly};
}

RecordedLine lasting(JsonLine& json) {
    return {std::move(json), Tape::Keep::Long};
}

class ConnectionLines {
public:
    ConnectionLines(const Transcriber& transcriber, const Event& event)
        : transcriber_(transcriber), event_(event) {}

    MaybeLine operator()(const event::PacketSent& e) const {
        JsonLine json = datagram("sent", e.kind, e.number, e.bytes);
        std::vector<std::uint64_t> ids;
        for (const event::Carried& carried : e.messages) {
            if (carried.channel < channel_count) { // The application knows no others by id.
                ids.push_back(carried.id);
            }
        }
        if (!ids.empty()) {
            json.numbers("messages", ids);
        }
        return passing(e.replaces ? json.number("replaces", *e.replaces) : json);
    }

    MaybeLine operator()(const event::PacketReceived& e) const {
        JsonLine json = datagram("received", e.kind, e.number, e.bytes);
        return passing(json);
    }

    MaybeLine operator()(const event::PacketAcked& e) const {
        return passing(begin("acked").number("number", e.number).flag("spurious", e.declared_lost));
    }

    MaybeLine operator()(const event::PacketLost& e) const {
        return passing(begin("lost").number("number", e.number).text("cause", trace_name(e.cause)));
    }

    MaybeLine operator()(const event::PacketRebuilt& e) const {
        return passing(begin("rebuilt").number("number", e.number));
    }

    MaybeLine operator()(const event::RttSampled& e) const {
        return passing(begin("rtt")
                           .milliseconds("sampleMs", e.sample)
                           .milliseconds("srttMs", e.srtt)
                           .milliseconds("rtoMs", e.rto));
    }

    MaybeLine operator()(const event::TimerFired& e) const {
        if (e.timer != Timer::Handshake && e.timer != Timer::Retransmit &&
            e.timer != Timer::Reorder) {
            return std::nullopt;
        }
        return passing(begin("timerFired")
                           .text("timer", trace_name(e.timer))
                           .text("term", trace_name(e.term)));
    }

    MaybeLine operator()(const event::PeerChanged& e) const {
        return lasting(begin("peer").text("change", trace_name(e.change)));
    }

    MaybeLine operator()(const auto& /*other*/) const { return std::nullopt; }

private:
    JsonLine begin(std::string_view type) const {
        JsonLine json = transcriber_.begin(event_.time, type);
        json.text("peer", transcriber_.book().name_at(event_.peer));
        return json;
    }

    JsonLine datagram(std::string_view type, PacketKind kind, std::optional<std::uint64_t> number,
                      ByteSpan bytes) const {
        JsonLine json = begin(type);
        json.text("kind", trace_name(kind)).number("bytes", bytes.size());
        if (number) {
            json.number("number", *number);
        }
        return json;
    }

    const Transcriber& transcriber_;
    const Event& event_;
};

class MembershipLines {
public:
    MembershipLines(const Transcriber& transcriber, Time time)
        : transcriber_(transcriber), time_(time) {}

    MaybeLine operator()(const event::GossipSent& e) const {
        return gossip("sent", transcriber_.book().name_at(e.to), e.kind, e.bytes);
    }

    MaybeLine operator()(const event::GossipReceived& e) const {
        return gossip("received", transcriber_.book().name_at(e.from, e.life), e.kind, e.bytes);
    }

    MaybeLine operator()(const event::ProbeEnded& e) const {
        if (e.result != ProbeResult::Failed) {
            return std::nullopt;
        }
        return lasting(about("probeFailed", e.member).milliseconds("elapsedMs", e.elapsed));
    }

    MaybeLine operator()(const event::RumourHeard& e) const {
        if (e.effect == RumourEffect::Known || e.effect == RumourEffect::Stale) {
            return std::nullopt;
        }
        return lasting(about("rumour", e.rumour.member)
                           .text("peer", transcriber_.book().name_at(e.from))
                           .text("state", trace_name(e.rumour.state))
                           .text("effect", trace_name(e.effect)));
    }

    MaybeLine operator()(const event::Verdict& e) const {
        return lasting(about("member", e.member)
                           .text("address", transcriber_.book().address_of(e.member))
                           .text("state", trace_name(e.state))
                           .flag("restarted", e.change == MemberChange::Restarted)
                           .text("reason", trace_name(e.reason)));
    }

    MaybeLine operator()(const event::IncarnationRaised& e) const {
        return lasting(begin("incarnation").number("incarnation", e.incarnation));
    }

    MaybeLine operator()(const event::HealthChanged& e) const {
        return lasting(
            begin("health").number("slowdown", e.slowdown).text("cause", trace_name(e.cause)));
    }

    MaybeLine operator()(const event::RouteChanged& e) const {
        return lasting(
            begin("route")
                .text("peer", e.member)
                .texts("via", {e.via.begin(), std::ranges::find(e.via, std::string_view())})
                .text("reason", trace_name(e.reason)));
    }

    MaybeLine operator()(const auto& /*other*/) const { return std::nullopt; }

private:
    JsonLine begin(std::string_view type) const { return transcriber_.begin(time_, type); }

    JsonLine about(std::string_view type, std::string_view member) const {
        JsonLine json = begin(type);
        json.text("about", member);
        return json;
    }

    RecordedLine gossip(std::string_view type, std::string_view peer, GossipKind kind,
                        ByteSpan bytes) const {
        return passing(begin(type)
                           .text("peer", peer)
                           .text("kind", trace_name(kind))
                           .number("bytes", bytes.size()));
    }

    const Transcriber& transcriber_;
    Time time_;
};

} // namespace

Transcriber::Transcriber(const Node& node) : node_(node), start_(node.transport().now()) {
    for (const Member& member : node.members()) {
        look_up(member.name);
    }
}

std::optional<RecordedLine> Transcriber::line_of(const Event& event) const {
    return std::visit(ConnectionLines(*this, event), event.detail);
}

std::optional<RecordedLine> Transcriber::line_of(const MembershipEvent& event) {
    if (const auto* const verdict = std::get_if<event::Verdict>(&event.detail)) {
        look_up(verdict->member);
    } else if (const auto* const route = std::get_if<event::RouteChanged>(&event.detail)) {
        look_up(route->member);
    } else if (const auto* const gone = std::get_if<event::MemberForgotten>(&event.detail)) {
        look_up(gone->member);
    } else if (const auto* const heard = std::get_if<event::GossipReceived>(&event.detail)) {
        book_.note_source(heard->life, heard->from);
    }
    return std::visit(MembershipLines(*this, event.time), event.detail);
}

JsonLine Transcriber::begin(Time time, std::string_view type) const {
    JsonLine json;
    json.milliseconds("atMs", time - start_).text("type", type);
    return json;
}

void Transcriber::look_up(std::string_view name) {
    book_.update(name, node_.member(name));
}

} // namespace taut::detail
