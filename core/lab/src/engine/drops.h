#pragma once

#include "engine/host.h"

namespace taut::lab {

struct PacketNote;

/// The packets that the scenario loses, where the network would not: those that `drop` actions
/// name, and the victims of `"lossBy": "message"`.
class Drops {
public:
    Drops(World& world, std::uint64_t seed) : world_(world), seed_(seed) {}

    void add(const Action& action);
    void lose_by_message();

    bool needs_notes() const { return by_message_ || !rules_.empty(); }

    /// Notes which actions have had their effect.
    void on_sent(const DatagramId& id) {
        if (!named_.empty()) {
            note_named(id);
        }
    }

    /// Whether this one was dropped for the link's loss, and not for an action.
    bool was_unlucky(const DatagramId& id) const { return id == last_unlucky_; }

private:
    /// The sending host's index and, unless any packet will do, a flow and its message.
    using Key = std::pair<std::uint32_t, std::optional<std::pair<std::uint32_t, std::uint32_t>>>;
    struct Rule {
        std::uint64_t order = 0;
        std::optional<std::uint64_t> nth; ///< Counts down to 1.
        std::uint64_t remaining = 0;
        Effect effect;
    };

    static std::vector<Key> keys_of(const Host& from, const std::vector<Tag>& tags);
    void add_named(const PacketName& name, const Effect& effect);
    void add_rules(const Action& action, const Host& from);
    void install_filter();
    void note_named(const DatagramId& id);
    bool meets_rule(const Host& from, const std::vector<Tag>& tags);
    bool is_unlucky(const Host& from, const std::vector<Tag>& tags);

    World& world_;
    std::uint64_t seed_;
    std::multimap<Key, Rule> rules_;
    std::uint64_t rules_made_ = 0;
    bool has_nth_ = false; ///< Without one, only the first rule of a key need be looked at.
    std::multimap<Time, std::pair<DatagramId, Effect>> named_;

    bool by_message_ = false;
    std::map<std::uint64_t, std::uint64_t> sendings_; ///< By message, and then by host.
    std::optional<DatagramId> last_unlucky_;
};

} // namespace taut::lab
