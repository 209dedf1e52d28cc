#include "services/reports/address_book.h"

namespace taut::detail {

void AddressBook::update(std::string_view name, const std::optional<Member>& member) {
    if (const auto known = entries_.find(name); known != entries_.end()) {
        const Entry& entry = known->second;
        if (member && member->life == entry.life && member->endpoint == entry.address) {
            return;
        }
        release(entry.address, name);
        release(entry.source, name);
        names_by_life_.erase(entry.life);
        entries_.erase(known);
    }
    if (!member) {
        return;
    }
    entries_.emplace(name, Entry{member->life, member->endpoint});
    names_by_life_[member->life] = name;
    // A live member may have taken over the address of one that is gone.
    if (member->live() || !names_by_address_.contains(member->endpoint)) {
        names_by_address_[member->endpoint] = name;
    }
}

void AddressBook::note_source(std::uint64_t life, const Endpoint& source) {
    const auto sender = names_by_life_.find(life);
    if (sender == names_by_life_.end() || names_by_address_.contains(source)) {
        return;
    }
    const std::string& name = sender->second;
    Entry& entry = entries_.at(name);
    release(entry.source, name);
    entry.source = source;
    names_by_address_[source] = name;
}

std::string AddressBook::name_at(const Endpoint& address, std::uint64_t life) const {
    if (const auto sender = names_by_life_.find(life); sender != names_by_life_.end()) {
        return sender->second;
    }
    const auto found = names_by_address_.find(address);
    return found == names_by_address_.end() ? address.to_string() : found->second;
}

std::string AddressBook::address_of(std::string_view name) const {
    const auto found = entries_.find(name);
    return found == entries_.end() ? std::string() : found->second.address.to_string();
}

void AddressBook::release(const std::optional<Endpoint>& address, std::string_view name) {
    const auto found = address ? names_by_address_.find(*address) : names_by_address_.end();
    if (found != names_by_address_.end() && found->second == name) {
        names_by_address_.erase(found);
    }
}

} // namespace taut::detail
