#include "engine/drops.h"

#include "engine/conversation.h"
#include "engine/world.h"

namespace taut::lab {
namespace {

/// The oldest messages are forgotten first, long after their last sending.
constexpr std::size_t max_sendings_remembered = 1'000'000;

/// The messages that a packet carries or answers.
std::vector<Tag> tags_of(const PacketNote* note) {
    std::vector<Tag> tags;
    if (note) {
        for (const PacketNote::Carried& carried : note->messages) {
            tags.push_back(carried.tag);
        }
        if (note->answers) {
            tags.push_back(*note->answers);
        }
    }
    return tags;
}

} // namespace

void Drops::add(const Action& action) {
    if (action.packet) {
        add_named(*action.packet, action.effect);
        return;
    }
    for (const Host& host : world_.hosts()) {
        if (host.is_concerned_by(action) &&
            (action.nodes.empty() || action.nodes.front() == host.name())) {
            add_rules(action, host);
        }
    }
    install_filter();
}

void Drops::lose_by_message() {
    by_message_ = true;
    world_.watch();
    install_filter();
}

void Drops::add_named(const PacketName& name, const Effect& effect) {
    const auto find = [&](const std::string& node) -> const Host* {
        for (const Host* host : world_.hosts_named(node)) {
            if (host->network_name() == name.world && host->copy() == name.copy) {
                return host;
            }
        }
        return nullptr;
    };
    const Host* from = find(name.route.from);
    const Host* to = find(name.route.to);
    if (from && to && name.sent >= world_.now()) {
        const DatagramId id{from->address(), to->address(), name.sent, name.index};
        world_.net().drop(id);
        named_.emplace(id.sent, std::pair(id, effect));
    }
}

void Drops::add_rules(const Action& action, const Host& from) {
    has_nth_ = has_nth_ || action.nth;
    const Rule rule{rules_made_++, action.nth, action.count, action.effect};
    if (!action.message) {
        rules_.emplace(Key(from.index(), std::nullopt), rule);
        return;
    }
    for (const Conversation* conversation : from.conversations()) {
        const Flow& flow = conversation->flow();
        const bool is_source = !action.nodes.empty() || &conversation->sender() == &from;
        if (is_source && action.flow.value_or(flow.name) == flow.name) {
            rules_.emplace(Key(from.index(), std::pair(flow.index, *action.message)), rule);
        }
    }
}

void Drops::install_filter() {
    world_.net().drop_if([this](const DatagramId& id, ByteSpan bytes) {
        if (!needs_notes()) {
            return false;
        }
        const Host& from = world_.host_at(id.from);
        const std::vector<Tag> tags = tags_of(world_.wiretap().note_on(bytes));
        const bool unlucky = by_message_ && is_unlucky(from, tags);
        if (meets_rule(from, tags)) {
            return true;
        }
        last_unlucky_ = unlucky ? id : last_unlucky_;
        return unlucky;
    });
}

void Drops::note_named(const DatagramId& id) {
    const auto [first, last] = named_.equal_range(id.sent);
    for (auto drop = first; drop != last; ++drop) {
        if (const auto& [named, effect] = drop->second; named == id) {
            effect.note();
        }
    }
    named_.erase(named_.begin(), first);
}

// A rule with `nth` counts every packet. Of the others, only the oldest is charged for one.
bool Drops::meets_rule(const Host& from, const std::vector<Tag>& tags) {
    bool is_met = false;
    const auto charge = [&](auto rule) {
        is_met = true;
        rule->second.effect.note();
        if (--rule->second.remaining == 0) {
            rules_.erase(rule);
        }
    };
    auto oldest = rules_.end();
    for (const Key& key : keys_of(from, tags)) {
        for (auto [next, end] = rules_.equal_range(key); next != end;) {
            const auto rule = next++;
            if (std::optional<std::uint64_t>& nth = rule->second.nth; nth > 1U) {
                --*nth;
            } else if (nth) {
                charge(rule);
            } else if (oldest == rules_.end() || rule->second.order < oldest->second.order) {
                oldest = rule;
            } else if (!has_nth_) {
                break;
            }
        }
    }
    if (oldest != rules_.end()) {
        charge(oldest);
    }
    return is_met;
}

std::vector<Drops::Key> Drops::keys_of(const Host& from, const std::vector<Tag>& tags) {
    std::vector<Key> keys = {{from.index(), std::nullopt}};
    for (const Tag tag : tags) {
        keys.emplace_back(from.index(), std::pair(tag.flow, tag.number));
    }
    return keys;
}

// The draw depends on nothing that differs between two flows with the same workload.
bool Drops::is_unlucky(const Host& from, const std::vector<Tag>& tags) {
    const std::uint64_t subject =
        tags.empty() ? UINT32_MAX : 2 * tags.front().number + (tags.front().reply ? 1 : 0);
    const std::uint64_t sending = sendings_[subject << 32 | from.index()]++;
    if (sendings_.size() > max_sendings_remembered) {
        sendings_.erase(sendings_.begin());
    }
    Digest draw;
    draw.add(seed_).add(from.copy()).add(from.index() % 2).add(subject).add(sending);
    return static_cast<double>(draw.value() >> 11) * 0x1p-53 < world_.links().loss_by_message(from);
}

} // namespace taut::lab
