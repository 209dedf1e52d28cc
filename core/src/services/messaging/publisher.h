#pragma once

#include "services/messaging/patterns.h"
#include "services/messaging/post.h"

namespace taut::detail::messaging {

/// The sending half of topics: who subscribes to what, the names in use, and retained values.
class Publisher {
public:
    static constexpr std::size_t most_retained_bytes = std::size_t{64} << 20;

    explicit Publisher(Post& post) : post_(post) {}

    PublishResult publish(std::string_view name, Class cls, ByteSpan payload,
                          const SendOptions& options);
    void clear_retained(std::string_view name);
    std::vector<std::string> subscribers(std::string_view name);

    /// An Interest, Changes or Known, which may be this node's own.
    void on_control(wire::Life from, const wire::Control& control);

    /// The member is live, and may have been dead or forgotten.
    void on_member(wire::Life member);

    /// It may have missed messages or controls.
    void on_doubt(wire::Life member);
    void forget(wire::Life member);

    /// Sends what that member is owed. False if that must be tried again.
    bool catch_up(wire::Life member);

private:
    struct Listener {
        Outlet* outlet = nullptr;
        Flow* flow = nullptr;
    };

    struct Topic {
        std::string_view name;
        wire::Alias alias = 0;
        std::uint64_t generation = 0; ///< Of `listeners`.
        std::vector<Listener> listeners{};
        std::optional<Parcel> retained{};
    };

    struct Audience {
        Patterns patterns;
        bool is_known = false; ///< It has sent an Interest.
        bool owes_ask = false;
        bool owes_replay = false;
        bool owes_keep = false;
    };

    SendStatus check(Class cls, ByteSpan payload, const SendOptions& options) const;
    void begin();
    Topic* find_or_add(std::string_view name);
    bool is_idle(const Topic& topic);
    void sweep();
    void find_listeners(Topic& topic);
    bool has_room_to_retain(const Topic& topic, const Parcel& parcel) const;
    void release_expired();
    bool retain(Topic& topic, Parcel& parcel);
    void release(Topic& topic);
    void replay(wire::Life member, const Patterns& patterns);
    static void replay(const Topic& topic, const Listener& listener);
    void on_interest(wire::Life from, const wire::Control& control);
    wire::Control keep() const;

    Post& post_;
    std::map<std::string, Topic, std::less<>> topics_;
    Topic* last_ = nullptr; ///< The next is often the same.
    std::map<std::string_view, Topic*> retaining_;
    std::size_t retained_bytes_ = 0;
    std::map<wire::Life, Audience> audiences_;
    std::uint64_t generation_ = 1; ///< Rises when any subscription changes.
    wire::Alias next_alias_ = 1;
    std::uint64_t last_revision_ = 0;
    Time next_sweep_ = Time::min();
    bool has_begun_ = false;
    bool has_swept_ = false;
};

} // namespace taut::detail::messaging
