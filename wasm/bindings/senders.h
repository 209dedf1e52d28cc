#pragma once

#include <map>
#include <tuple>

#include "values.h"

namespace taut::wasm {

/// Converting a member costs more than delivering its message, so it is done once for each change.
class Senders {
public:
    const val& operator[](const Member& member) {
        auto& [known, converted] = by_name_[member.name];
        if (converted.isUndefined() || shown(known) != shown(member)) {
            known = member;
            converted = to_js(member);
        }
        return converted;
    }

private:
    using Shown =
        std::tuple<const Endpoint&, const std::string&, MemberState, MemberChange, std::uint64_t>;

    static Shown shown(const Member& member) {
        return {member.endpoint, member.metadata, member.state, member.change, member.incarnation};
    }

    std::map<std::string, std::pair<Member, val>> by_name_;
};

} // namespace taut::wasm
