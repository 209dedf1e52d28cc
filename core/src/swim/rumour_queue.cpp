#include "swim/rumour_queue.h"

#include <bit>
#include <utility>

namespace taut::membership {
namespace {

constexpr unsigned piggybacks = 4;

/// When each of n members tells k others, about n / e^k are missed. With log2(n) + 4, that is
/// rare even if a fifth of the packets are lost.
unsigned pushes_for(std::size_t cluster_size) {
    return static_cast<unsigned>(std::bit_width(cluster_size - 1)) + 4;
}

} // namespace

void RumourQueue::spread(Entry& entry, std::uint32_t accuser) {
    withdraw(entry);
    entry.spreading = true;
    pushing_.push_front({entry.member.life, accuser,
                         pushes_for(context_.cluster_size()) + piggybacks, context_.now});
}

void RumourQueue::quote_address(const Entry& entry, const Endpoint& address) {
    if (!pushing_.empty() && pushing_.front().life == entry.member.life) {
        pushing_.front().address = address;
    }
}

void RumourQueue::withdraw(Entry& entry) {
    if (std::exchange(entry.spreading, false)) {
        const auto is_about_it = [&](const Rumour& rumour) {
            return rumour.life == entry.member.life;
        };
        std::erase_if(pushing_, is_about_it);
        std::erase_if(riding_, is_about_it);
    }
}

void RumourQueue::take_for_push(std::vector<Record>& records, std::size_t room) {
    take(pushing_, records, room);
}

void RumourQueue::take_for_piggyback(std::vector<Record>& records, std::size_t room) {
    take(riding_, records, room);
}

/// A rumour that a member is alive is believed at once, so it must not be older than the time in
/// which that member can have been declared dead.
bool RumourQueue::is_outdated(const Rumour& rumour, const Entry& entry) const {
    return entry.member.state == MemberState::Alive && &entry != &context_.table.self() &&
           context_.now - rumour.heard > context_.config.suspicion_timeout;
}

void RumourQueue::take(std::deque<Rumour>& queue, std::vector<Record>& records, std::size_t room) {
    for (std::size_t unseen = queue.size(); unseen > 0; --unseen) {
        Rumour rumour = queue.front();
        Entry* const entry = context_.table.find(rumour.life);
        assert(entry && entry->spreading);
        if (is_outdated(rumour, *entry)) {
            queue.pop_front();
            entry->spreading = false;
            continue;
        }
        Record record = record_of(entry->member, rumour.accuser);
        record.endpoint = rumour.address.value_or(record.endpoint);
        const std::size_t size = encoded_size(record);
        if (size > room) {
            return;
        }
        room -= size;
        records.push_back(record);
        queue.pop_front();
        if (--rumour.sends_left == 0) {
            entry->spreading = false;
        } else {
            (rumour.sends_left > piggybacks ? pushing_ : riding_).push_back(rumour);
        }
    }
}

} // namespace taut::membership
