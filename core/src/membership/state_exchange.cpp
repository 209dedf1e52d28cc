#include "membership/state_exchange.h"

#include <algorithm>

namespace taut::membership {
namespace {

constexpr std::uint8_t table_request = 0;
constexpr std::uint8_t table_reply = 1;
constexpr unsigned mismatches_before_exchange = 3;

} // namespace

std::vector<std::byte> encode_table(const MemberTable& table, bool wants_reply,
                                    std::size_t max_size, sim::Random& random) {
    std::vector<Record> records;
    std::size_t size = 1;
    for (const auto& [name, entry] : table.by_name()) {
        records.push_back(record_of(entry->member));
        size += encoded_size(records.back());
    }
    if (size > max_size) {
        random.shuffle(records);
    }
    for (; size > max_size; records.pop_back()) {
        size -= encoded_size(records.back());
    }

    std::vector<std::byte> message(size);
    wire::Writer out(message);
    out.u8(wants_reply ? table_request : table_reply);
    for (const Record& record : records) {
        write_record(out, record);
    }
    return message;
}

std::optional<TableMessage> decode_table(ByteSpan message) {
    wire::Reader in(message);
    const std::uint8_t kind = in.u8();
    in.require(kind == table_request || kind == table_reply);
    TableMessage table{.wants_reply = kind == table_request};
    while (!in.empty()) {
        table.records.push_back(read_record(in));
    }
    return in.ok() ? std::optional(std::move(table)) : std::nullopt;
}

bool ExchangePolicy::on_digest(std::uint32_t digest, bool newly_met) {
    if (digest == context_.table.digest()) {
        mismatches_ = 0;
        return false;
    }
    mismatches_ = std::min(mismatches_ + 1, mismatches_before_exchange);
    const bool rested =
        !last_exchange_ || context_.now - *last_exchange_ >= context_.config.sync_interval;
    if (!rested || (!newly_met && mismatches_ < mismatches_before_exchange)) {
        return false;
    }
    mismatches_ = 0;
    last_exchange_ = context_.now;
    return true;
}

} // namespace taut::membership
