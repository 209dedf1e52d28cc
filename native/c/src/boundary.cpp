#include "boundary.h"

#include <algorithm>
#include <cerrno>

namespace taut::c {
namespace {

/// Not a string, since it must also say that memory has run out.
thread_local std::array<char, 1024> last_error{};

} // namespace

taut_status fail(taut_status status, std::string_view message) noexcept {
    last_error[message.copy(last_error.data(), last_error.size() - 1)] = '\0';
    return status;
}

taut_status fail_with_exception() noexcept {
    try {
        throw;
    } catch (const std::system_error& error) {
        errno = error.code().value();
        return fail(TAUT_SYSTEM_ERROR, error.what());
    } catch (const std::invalid_argument& error) {
        return fail(TAUT_INVALID_ARGUMENT, error.what());
    } catch (const std::length_error& error) {
        return fail(TAUT_LIMIT_REACHED, error.what());
    } catch (const std::bad_alloc&) {
        return fail(TAUT_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return fail(TAUT_FAILED, error.what());
    } catch (...) {
        return fail(TAUT_FAILED, "a handler threw");
    }
}

const char* explain(SendStatus status) {
    constexpr std::array texts{"accepted",
                               "the buffer is full",
                               "the message is too long",
                               "a bad class, channel, ttl or topic",
                               "this side has closed or left",
                               "no other member has that name",
                               "the member is dead or has left"};
    return texts.at(static_cast<std::size_t>(status));
}

taut_status status_of(SendStatus status) {
    static_assert(static_cast<int>(SendStatus::BadOptions) == TAUT_INVALID_ARGUMENT &&
                  static_cast<int>(SendStatus::MemberDown) == TAUT_MEMBER_DOWN);
    return status == SendStatus::Ok ? TAUT_OK
                                    : fail(static_cast<taut_status>(status), explain(status));
}

ByteSpan bytes_at(const void* data, std::size_t size) {
    return size == 0 ? ByteSpan()
                     : ByteSpan(static_cast<const std::byte*>(required(data, "data")), size);
}

Class class_of(taut_class cls) {
    return static_cast<Class>(std::min(static_cast<unsigned>(cls), 3U)); // Which is refused.
}

SendOptions options_of(const taut_send_options* options) {
    if (options == nullptr) {
        return {};
    }
    return {.channel = options->channel,
            .ttl = options->ttl_ns != 0 ? std::optional(Duration(options->ttl_ns)) : std::nullopt,
            .key = options->has_key ? std::optional(options->key) : std::nullopt,
            .retain = options->retain};
}

taut_status report(SendResult result, std::uint64_t* id) {
    if (id != nullptr) {
        *id = result.id;
    }
    return status_of(result.status);
}

taut_message message_of(const Message& message, const char* sender, const char* topic) {
    return {sender,
            topic,
            static_cast<taut_class>(message.cls),
            message.channel,
            message.payload.data(),
            message.payload.size()};
}

taut_stats stats_of(const Stats& stats) {
    return {stats.srtt.count(),
            stats.loss,
            stats.rate,
            stats.messages_sent,
            stats.messages_received,
            stats.bytes_sent,
            stats.bytes_received,
            stats.retransmits,
            stats.relays};
}

} // namespace taut::c

using taut::c::attempt;
using taut::c::required;

const char* taut_last_error() {
    return taut::c::last_error.data();
}

const char* taut_version() {
    return TAUT_VERSION;
}

taut_options* taut_options_new() {
    taut_options* options = nullptr;
    attempt([&] { options = new taut_options; });
    return options;
}

void taut_options_free(taut_options* options) {
    delete options;
}

taut_status taut_options_set(taut_options* options, const char* name, const char* value) {
    return attempt([&] {
        required(options, "options")->set(required(name, "name"), required(value, "value"));
    });
}
