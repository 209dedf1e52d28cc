#pragma once

#include <map>
#include <optional>

#include "taut/member.h"

namespace taut::detail {

/// Who is at which address, for events that give only the address.
class AddressBook {
public:
    /// Without a member, forgets the name.
    void update(std::string_view name, const std::optional<Member>& member);

    /// Behind NAT or a forwarder, a member's datagrams may not come from its own address.
    void note_source(std::uint64_t life, const Endpoint& source);

    /// The address itself, if no member is known by that life or there.
    std::string name_at(const Endpoint& address, std::uint64_t life = 0) const;

    /// Empty if the member is not known.
    std::string address_of(std::string_view name) const;

private:
    struct Entry {
        std::uint64_t life = 0;
        Endpoint address;
        std::optional<Endpoint> source{};
    };

    void release(const std::optional<Endpoint>& address, std::string_view name);

    std::map<std::string, Entry, std::less<>> entries_;
    std::map<std::uint64_t, std::string> names_by_life_;
    std::map<Endpoint, std::string> names_by_address_;
};

} // namespace taut::detail
