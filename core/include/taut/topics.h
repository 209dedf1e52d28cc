#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "taut/member.h"
#include "taut/message.h"

namespace taut {

namespace detail::messaging {
class Subscriber;
}

/// The longest topic, pattern or name of a service, in bytes.
inline constexpr std::size_t max_topic_size = 255;

/// How many topics one node can have in use as their publisher. A mesh has no limit.
inline constexpr std::size_t max_topics = 65'536;

/// What a publication, a request or a reply leaves of `Config::max_message` for its header.
inline constexpr std::size_t messaging_overhead = 320;

/// A topic is 1 to `max_topic_size` bytes, in segments between `/`. None is empty, or holds `*`.
bool is_topic(std::string_view text);

/// Likewise, but a segment may be `*`, which matches any one.
bool is_pattern(std::string_view text);

/// A subscriber that did not get a publication.
struct Refused {
    std::string member;
    SendStatus status = SendStatus::WouldBlock; ///< Or `MemberDown`.
};

struct PublishResult {
    /// Other than `Ok` if it went to nobody, whoever listens. A bad topic is `BadOptions`.
    SendStatus status = SendStatus::Ok;
    MessageId id = 0;
    std::size_t accepted = 0; ///< The members that it was queued for, this one included.
    std::vector<Refused> refused{};

    /// True if nothing was refused, as when nobody listens.
    explicit operator bool() const { return status == SendStatus::Ok && refused.empty(); }
};

/// The topic lasts for the call.
using TopicHandler = std::function<void(const Member&, std::string_view topic, const Message&)>;

/// A subscription lasts while this does. It may outlast its node, and may be ended in any handler.
class [[nodiscard]] Subscription {
public:
    Subscription() = default;
    Subscription(Subscription&& other) noexcept = default;
    Subscription& operator=(Subscription&& other) noexcept;
    ~Subscription() { cancel(); }

    /// Its handler is not called again.
    void cancel();

private:
    friend class detail::messaging::Subscriber;

    std::weak_ptr<detail::messaging::Subscriber> owner_;
    std::uint64_t id_ = 0;
};

} // namespace taut
