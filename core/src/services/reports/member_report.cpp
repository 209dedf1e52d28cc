#include "services/reports/member_report.h"

#include <cmath>

#include "taut/metrics.h"
#include "wire/bytes.h"

namespace taut {
namespace detail {
namespace {

constexpr std::uint64_t report_version = 1;
constexpr std::uint64_t certain_loss = 1'000'000;

class ReportWriter {
public:
    void number(std::uint64_t value) {
        std::array<std::byte, wire::max_varint_size> room{};
        wire::Writer field(room);
        field.varint(value & wire::max_varint);
        append(field.written());
    }

    void text(std::string_view value) {
        number(value.size());
        append(std::as_bytes(std::span(value)));
    }

    void texts(const std::vector<std::string>& values) {
        number(values.size());
        for (const std::string& value : values) {
            text(value);
        }
    }

    std::vector<std::byte> bytes;

private:
    void append(ByteSpan more) { bytes.insert(bytes.end(), more.begin(), more.end()); }
};

void write_row(ReportWriter& out, const MemberRow& row) {
    out.text(row.name);
    out.text(row.address);
    out.text(row.metadata);
    out.number(static_cast<std::uint64_t>(row.state));
    out.number(row.life);
    out.number(row.rtt.count());
    out.number(std::llround(row.loss * certain_loss));
    out.number(row.rate);
    out.number(row.bytes_sent);
    out.number(row.bytes_received);
    out.number(row.route ? 1 : 0);
    if (row.route) {
        out.texts(row.route->via);
        out.texts(row.route->copies_via);
    }
}

std::uint64_t read_up_to(wire::Reader& in, std::uint64_t most) {
    const std::uint64_t value = in.varint();
    in.require(value <= most);
    return in.ok() ? value : 0;
}

std::string read_text(wire::Reader& in, std::size_t longest = max_name_size) {
    const ByteSpan bytes = in.bytes(read_up_to(in, longest));
    const auto* const first = reinterpret_cast<const char*>(bytes.data());
    return {first, first + bytes.size()};
}

std::vector<std::string> read_names(wire::Reader& in) {
    constexpr std::size_t most_names = 16;
    std::vector<std::string> names(read_up_to(in, most_names));
    for (std::string& name : names) {
        name = read_text(in);
    }
    return names;
}

MemberRow read_row(wire::Reader& in) {
    MemberRow row;
    row.name = read_text(in);
    row.address = read_text(in);
    row.metadata = read_text(in, max_metadata_size);
    row.state = static_cast<MemberState>(read_up_to(in, static_cast<unsigned>(MemberState::Left)));
    row.life = in.varint();
    row.rtt = Duration(in.varint());
    row.loss = static_cast<double>(read_up_to(in, certain_loss)) / certain_loss;
    row.rate = in.varint();
    row.bytes_sent = in.varint();
    row.bytes_received = in.varint();
    if (read_up_to(in, 1) == 1) {
        row.route = MemberRoute{read_names(in), read_names(in)};
    }
    return row;
}

} // namespace

MemberReport report_members(const Node& node) {
    MemberReport report{node.self().name, node.transport().now()};
    for (const Member& member : node.members()) {
        const Stats stats = node.stats(member.name).value_or(Stats{});
        report.rows.push_back({member.name, member.endpoint.to_string(), member.metadata,
                               member.state, member.life, stats.srtt, stats.loss, stats.rate,
                               stats.bytes_sent, stats.bytes_received,
                               member.live() ? node.route(member.name) : std::nullopt});
    }
    return report;
}

std::vector<std::byte> encode_report(const MemberReport& report) {
    ReportWriter out;
    out.number(report_version);
    out.text(report.reporter);
    out.number(report.time.count());
    out.number(report.rows.size());
    for (const MemberRow& row : report.rows) {
        write_row(out, row);
    }
    return std::move(out.bytes);
}

std::optional<MemberReport> decode_report(ByteSpan bytes) {
    wire::Reader in(bytes);
    in.require(in.varint() == report_version);
    MemberReport report{read_text(in), Time(in.varint())};
    for (std::uint64_t left = in.varint(); left > 0 && in.ok(); --left) {
        report.rows.push_back(read_row(in));
    }
    return in.ok() && in.empty() ? std::optional(std::move(report)) : std::nullopt;
}

} // namespace detail

void serve_members(Node& node) {
    node.serve(detail::members_service, [&node](const Member&, ByteSpan, const Responder& to) {
        to.reply(detail::encode_report(detail::report_members(node)));
    });
}

} // namespace taut
