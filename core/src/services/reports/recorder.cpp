#include "taut/recorder.h"

#include <deque>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "services/reports/reasons.h"
#include "services/reports/utf8.h"

namespace taut {
namespace {

/// As many as the page opens.
constexpr std::size_t most_trace_events = 200'000;

/// With what is not UTF-8 replaced.
std::string json_string(std::string_view text) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string out = "\"";
    while (!text.empty()) {
        const auto first = static_cast<unsigned char>(text.front());
        const std::size_t size = detail::character_size(text);
        if (size == 0) {
            out += "\\ufffd";
        } else if (first < ' ' || first == '"' || first == '\\') {
            out.append("\\u00").append({digits[first / 16], digits[first % 16]});
        } else {
            out += text.substr(0, size);
        }
        text.remove_prefix(size == 0 ? 1 : size);
    }
    return out + '"';
}

std::string json_milliseconds(Duration time) {
    const auto micros = time < Duration{} ? 0 : time.count() / 1000;
    return std::to_string(micros / 1000) + "." + std::to_string(1000 + micros % 1000).substr(1);
}

} // namespace

class Recorder::Impl {
public:
    Impl(Node& recorded, std::size_t most)
        : node(recorded), most_events_(most), start_(recorded.transport().now()) {}

    void note_name(const Member& member) { other_at(member.endpoint).name = member.name; }
    void on_event(const Event& event);
    void on_event(const MembershipEvent& event);
    std::string trace() const;

    Node& node;

private:
    enum class Kind : std::uint8_t { Note, NoteOfPeer, Received, InFlight, Arrived, Lost };

    struct Entry {
        Kind kind = Kind::Note;
        Time time{};
        std::string text;
        Endpoint peer{};
        Duration trip{};
        std::size_t bytes = 0;
        std::optional<std::uint64_t> number{}; ///< Of a packet that was sent.
    };

    struct Other {
        std::string name;
        Duration trip{};
    };

    void add(Entry entry);
    Entry* find_sent(const Endpoint& peer, std::uint64_t number);
    Other& other_at(const Endpoint& address);
    std::string name_at(const Endpoint& address) const;
    std::string json_of(const Entry& entry) const;

    std::size_t most_events_;
    Time start_;
    std::deque<Entry> entries_;
    std::uint64_t omitted_ = 0;
    std::map<std::pair<Endpoint, std::uint64_t>, std::uint64_t> sent_; ///< Counting omitted ones.
    std::map<Endpoint, Other> others_;
    TimerTerm last_term_ = TimerTerm::Fixed;
};

void Recorder::Impl::add(Entry entry) {
    if (entries_.size() == most_events_) {
        const Entry& oldest = entries_.front();
        if (oldest.number && find_sent(oldest.peer, *oldest.number) == &oldest) {
            sent_.erase({oldest.peer, *oldest.number});
        }
        entries_.pop_front();
        ++omitted_;
    }
    if (entry.number) {
        sent_[{entry.peer, *entry.number}] = omitted_ + entries_.size();
    }
    entries_.push_back(std::move(entry));
}

Recorder::Impl::Entry* Recorder::Impl::find_sent(const Endpoint& peer, std::uint64_t number) {
    const auto found = sent_.find({peer, number});
    return found == sent_.end() ? nullptr
                                : &entries_[static_cast<std::size_t>(found->second - omitted_)];
}

Recorder::Impl::Other& Recorder::Impl::other_at(const Endpoint& address) {
    constexpr std::size_t most_others = 65'536;
    if (others_.size() == most_others && !others_.contains(address)) {
        others_.erase(others_.begin());
    }
    return others_[address];
}

std::string Recorder::Impl::name_at(const Endpoint& address) const {
    const auto found = others_.find(address);
    return found != others_.end() && !found->second.name.empty() ? found->second.name
                                                                 : address.to_string();
}

void Recorder::Impl::on_event(const Event& event) {
    namespace reasons = detail::reasons;
    const auto& [time, peer, what] = event;
    if (const auto* sent = std::get_if<event::PacketSent>(&what); sent && sent->number) {
        add({Kind::InFlight, time, reasons::label_of(*sent), peer, other_at(peer).trip,
             sent->bytes.size(), sent->number});
    } else if (const auto* got = std::get_if<event::PacketReceived>(&what)) {
        const Duration trip = other_at(peer).trip;
        add({Kind::Received, time - trip, reasons::label_of(got->kind, got->number), peer, trip,
             got->bytes.size()});
    } else if (const auto* rtt = std::get_if<event::RttSampled>(&what)) {
        other_at(peer).trip = rtt->srtt / 2;
    } else if (const auto* fired = std::get_if<event::TimerFired>(&what)) {
        last_term_ = fired->timer == Timer::Retransmit ? fired->term : last_term_;
    } else if (const auto* acked = std::get_if<event::PacketAcked>(&what)) {
        if (Entry* const packet = find_sent(peer, acked->number)) {
            packet->kind = Kind::Arrived;
        }
    } else if (const auto* lost = std::get_if<event::PacketLost>(&what)) {
        if (Entry* const packet = find_sent(peer, lost->number)) {
            packet->kind = Kind::Lost;
            add({Kind::NoteOfPeer, time, reasons::explain(*lost, last_term_, time - packet->time),
                 peer});
        }
    }
    if (std::string note = reasons::explain(what); !note.empty()) {
        add({Kind::NoteOfPeer, time, std::move(note), peer});
    }
}

void Recorder::Impl::on_event(const MembershipEvent& event) {
    if (const auto* verdict = std::get_if<event::Verdict>(&event.detail)) {
        if (const std::optional<Member> member = node.member(verdict->member)) {
            note_name(*member);
        }
    }
    if (std::string note = detail::reasons::explain(event.detail); !note.empty()) {
        add({Kind::Note, event.time, std::move(note)});
    }
}

std::string Recorder::Impl::json_of(const Entry& entry) const {
    const std::string own = json_string(node.self().endpoint.to_string());
    const std::string start = R"({"atMs":)" + json_milliseconds(entry.time - start_);
    if (entry.kind <= Kind::NoteOfPeer) {
        const std::string text =
            entry.kind == Kind::Note ? entry.text : entry.text + " " + name_at(entry.peer);
        return start + R"(,"type":"note","node":)" + own + R"(,"text":)" + json_string(text) + "}";
    }
    const std::string other = json_string(entry.peer.to_string());
    const bool received = entry.kind == Kind::Received;
    const char* const fate = entry.kind == Kind::Lost       ? "lost"
                             : entry.kind == Kind::InFlight ? "inFlight"
                                                            : "arrived";
    return start + R"(,"type":"packet","from":)" + (received ? other : own) + R"(,"to":)" +
           (received ? own : other) + R"(,"arrivesMs":)" +
           json_milliseconds(entry.time + entry.trip - start_) + R"(,"fate":")" + fate +
           R"(","bytes":)" + std::to_string(entry.bytes) + R"(,"label":)" +
           json_string(entry.text) + "}";
}

std::string Recorder::Impl::trace() const {
    const auto party = [](const std::string& name, const Endpoint& address) {
        return R"({"name":)" + json_string(name) + R"(,"address":)" +
               json_string(address.to_string()) + "}";
    };
    std::string nodes = party(node.self().name, node.self().endpoint);
    std::set<Endpoint> listed{node.self().endpoint};
    std::multimap<Time, const Entry*> in_order;
    for (const Entry& entry : entries_) {
        in_order.emplace(entry.time, &entry);
        if (entry.kind > Kind::NoteOfPeer && listed.insert(entry.peer).second) {
            nodes += "," + party(name_at(entry.peer), entry.peer);
        }
    }
    std::string text = R"({"format":"taut-trace","version":1,"seed":0,"endMs":)" +
                       json_milliseconds(node.transport().now() - start_) + R"(,"eventsOmitted":)" +
                       std::to_string(omitted_) + R"(,"nodes":[)" + nodes + R"(],"events":[)";
    const char* separator = "\n";
    for (const auto& [time, entry] : in_order) {
        text.append(std::exchange(separator, ",\n")).append(json_of(*entry));
    }
    return text + "\n]}\n";
}

Recorder::Recorder(Node& node, std::size_t most_events) {
    if (most_events == 0 || most_events > most_trace_events) {
        throw std::invalid_argument("most_events must be 1 to 200,000");
    }
    impl_ = std::make_unique<Impl>(node, most_events);
    for (const Member& member : node.members()) {
        impl_->note_name(member);
    }
    node.observe([this](const Event& event) { impl_->on_event(event); });
    node.observe_membership([this](const MembershipEvent& event) { impl_->on_event(event); });
}

Recorder::~Recorder() {
    impl_->node.observe({});
    impl_->node.observe_membership({});
}

std::string Recorder::trace() const {
    return impl_->trace();
}

} // namespace taut
