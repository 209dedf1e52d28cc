#pragma once

#include "base/ring.h"
#include "services/messaging/parcel_queue.h"

namespace taut::detail::messaging {

/// The class 2 order of one topic to one member. Its messages travel as class 1, so that a loss
/// holds up no other topic, and their receiver waits for all from the floor up.
class Order {
public:
    explicit Order(std::uint64_t first) : floor_(first) {}

    std::uint64_t floor() const { return floor_; }
    std::uint64_t next() const { return floor_ + open_.size(); }
    bool has_open() const { return !open_.empty(); }
    Time next_expiry() const { return open_.empty() ? never : open_.front().expires; }

    /// Whether a message with this key would outdate all that are open.
    bool is_outdated_by(const std::optional<std::uint64_t>& key) const {
        return key && key == last_key_ && last_key_since_ <= floor_;
    }

    void pass_all() {
        floor_ = next();
        open_.clear();
    }

    void on_sent(Time expires, const std::optional<std::uint64_t>& key) {
        if (key != last_key_) {
            last_key_ = key;
            last_key_since_ = next();
        }
        Open& open = open_.append();
        open.expires = expires;
        open.fate = Fate::Awaited;
    }

    void on_outcome(std::uint64_t sequence, Outcome outcome) {
        if (sequence >= floor_) {
            open_[static_cast<std::size_t>(sequence - floor_)].fate =
                outcome == Outcome::Delivered ? Fate::Delivered : Fate::Missed;
        }
    }

    /// Says whether the receiver may be holding messages for one that will not come. It does not
    /// wait for the outcome of one that has expired, or those behind it would expire in turn.
    bool raise_floor(Time now) {
        bool passed_gap = false;
        for (; !open_.empty() &&
               (open_.front().fate != Fate::Awaited || open_.front().expires <= now);
             ++floor_) {
            passed_gap |= open_.front().fate != Fate::Delivered;
            open_.drop_front(1);
        }
        return passed_gap && !open_.empty();
    }

private:
    enum class Fate : std::uint8_t { Awaited, Delivered, Missed };

    struct Open {
        Time expires = never;
        Fate fate = Fate::Awaited;
    };

    std::uint64_t floor_;
    Ring<Open> open_;
    std::optional<std::uint64_t> last_key_;
    std::uint64_t last_key_since_ = 0; ///< Every message from this one on has had it.
};

/// A topic's flow has its alias for an id. Those of calls have the top bit set.
using FlowId = std::uint64_t;

/// FNV-1a. Two services whose names collide only share a queue.
constexpr FlowId flow_of_service(std::string_view name) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char letter : name) {
        hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
    }
    return hash | std::uint64_t{1} << 63;
}

/// Apart, so that a node's own requests cannot crowd out its answers.
constexpr FlowId flow_of_answers(std::string_view name) {
    return flow_of_service(name) ^ 1;
}

/// What goes to one member under one topic, or under the name of one service.
struct Flow {
    Flow(BlockPool& pool, FlowId flow_id, std::string_view topic_name, std::uint64_t first_sequence)
        : id(flow_id), topic(topic_name), queue(pool), order(first_sequence) {}

    bool is_topic() const { return !topic.empty(); }
    bool is_idle() const { return !scheduled && in_flight == 0; }

    FlowId id;
    std::string_view topic; ///< Its publisher keeps the text.
    ParcelQueue queue;
    Order order;
    bool name_known = false;
    bool scheduled = false;    ///< It waits for a channel, or has one.
    std::size_t in_flight = 0; ///< A topic's reliable messages that await their outcome.
    MessageId last_ordered = 0;
    std::size_t last_ordered_slot = 0;
    Time alarm = never;
};

} // namespace taut::detail::messaging
