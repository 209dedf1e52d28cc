#include "lanes/send_buffer.h"

#include <numeric>

#include "wire/bytes.h"

namespace taut::detail {
namespace {

/// Expiry and replacement free room before their outcomes are collected, so those need a limit too.
constexpr std::size_t most_outcomes = std::size_t{1} << 20;

/// Shedding takes any longer `ttl` for this.
constexpr Duration longest_judged_ttl = std::chrono::hours(24);

} // namespace

bool SendBuffer::admit(wire::Lane lane, std::size_t size, const Outgoing* replaced) {
    const std::uint8_t channel = lane.channel();
    const bool frees_room = replaced != nullptr && !replaced->superseded;
    const std::uint64_t others = charged_[channel] - (frees_room ? replaced->charge() : 0);
    // A fresh value may be longer than the stale one, and must not be refused for that.
    const std::uint64_t most = std::uint64_t{limit(channel)} * (replaced != nullptr ? 2 : 1);
    const bool fits = others + size + message_charge <= most || others == 0;
    if (fits && outcomes_.size() < most_outcomes) {
        return true;
    }
    note_refusal(channel, size);
    return false;
}

void SendBuffer::note_refusal(std::uint8_t channel, std::size_t size) {
    if (channel < channel_count) {
        refused_ |= 1U << channel;
        if (!wanted_) {
            wanted_ = std::make_unique<Charges>();
        }
        (*wanted_)[channel] = static_cast<std::uint32_t>(size + message_charge);
    }
}

Outgoing& SendBuffer::store(wire::Lane lane, ByteSpan payload) {
    auto* message = new (context_.pool.allocate(sizeof(Outgoing) + payload.size())) Outgoing;
    wire::Writer({reinterpret_cast<std::byte*>(message + 1), payload.size()}).bytes(payload);
    message->id = lane.reserved() ? 0 : context_.next_message_id();
    message->size = static_cast<std::uint32_t>(payload.size());
    message->lane = lane;
    charged_[lane.channel()] += static_cast<std::uint32_t>(message->charge());
    ++unreported_;
    return *message;
}

[[gnu::noinline]] void SendBuffer::index(Outgoing& message, const Limits& limits) {
    if (!indexes_) {
        indexes_ = std::make_unique<Indexes>(context_.pool);
    }
    message.perishable = true;
    if (limits.expires != never) {
        message.expires = limits.expires;
        message.ttl_ms = static_cast<std::uint32_t>(
            std::chrono::ceil<std::chrono::milliseconds>(earlier(limits.ttl, longest_judged_ttl))
                .count());
        indexes_->by_expiry.emplace(std::pair(message.expires, message.id), &message);
        next_expiry_ = first_to_expire().expires;
    }
    if (limits.key) {
        message.keyed = true;
        message.key = *limits.key;
        indexes_->by_key.emplace(std::tuple(message.lane.channel(), message.key, message.id),
                                 &message);
    }
}

[[gnu::noinline]] void SendBuffer::unindex(const Outgoing& message) {
    if (message.expires != never) {
        indexes_->by_expiry.erase(std::pair(message.expires, message.id));
        next_expiry_ = indexes_->by_expiry.empty() ? never : first_to_expire().expires;
    }
    if (message.keyed) {
        indexes_->by_key.erase(std::tuple(message.lane.channel(), message.key, message.id));
    }
}

Outgoing* SendBuffer::find(std::uint8_t channel, std::uint64_t key) const {
    if (!indexes_) {
        return nullptr;
    }
    const auto after = indexes_->by_key.upper_bound(std::tuple(channel, key, UINT64_MAX));
    Outgoing* const last = after == indexes_->by_key.begin() ? nullptr : std::prev(after)->second;
    return last != nullptr && last->lane.channel() == channel && last->key == key ? last : nullptr;
}

void SendBuffer::discharge(Outgoing& message) {
    if (!message.discharged) {
        message.discharged = true;
        assert(charged_[message.lane.channel()] >= message.charge());
        charged_[message.lane.channel()] -= static_cast<std::uint32_t>(message.charge());
    }
}

void SendBuffer::withdraw(Outgoing& message) {
    if (message.withdrawn) {
        return;
    }
    message.withdrawn = true;
    discharge(message);
    if (message.perishable) {
        unindex(message);
    }
}

void SendBuffer::report(Outgoing& message, Outcome outcome) {
    withdraw(message);
    if (message.reported) {
        return;
    }
    message.reported = true;
    assert(unreported_ > 0 && (message.started || outcome == Outcome::Dropped));
    --unreported_;
    if (message.lane.reliable() && !message.lane.reserved()) {
        outcomes_.push_back({message.id, outcome});
    }
}

void SendBuffer::finish(Outgoing& message, Outcome outcome) {
    report(message, outcome);
    context_.pool.release(&message, sizeof(Outgoing) + message.size);
}

std::size_t SendBuffer::charged() const {
    return std::accumulate(charged_.begin(), charged_.end(), std::size_t{0});
}

std::uint32_t SendBuffer::writable_channels() const {
    std::uint32_t channels = 0;
    for (std::uint32_t left = refused_ & ~held_back_; left != 0; left &= left - 1) {
        const auto channel = static_cast<std::size_t>(std::countr_zero(left));
        const std::uint64_t room_needed =
            std::max<std::uint64_t>((*wanted_)[channel], limit(channel) / 16);
        if (charged_[channel] == 0 || charged_[channel] + room_needed <= limit(channel)) {
            channels |= 1U << channel;
        }
    }
    return channels;
}

bool SendBuffer::take_writable() {
    const std::uint32_t channels = writable_channels();
    refused_ &= ~channels;
    return channels != 0;
}

void SendBuffer::trim() {
    outcomes_.trim();
    if (refused_ == 0) {
        wanted_.reset();
    }
    if (unreported_ == 0) {
        assert(charged() == 0 && next_expiry_ == never);
        indexes_.reset();
    }
}

} // namespace taut::detail
