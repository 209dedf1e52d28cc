#include <unistd.h>

#include <algorithm>

#include "common/program.h"
#include "visit_commands.h"
#include "visitor.h"

namespace taut::tools {
namespace {

constexpr Duration between_tables = std::chrono::seconds(1);

/// Each earlier command from a shell has left one, and they would soon fill the screen.
bool is_past_visitor(const MemberRow& row) {
    return row.state == MemberState::Left && row.name.starts_with(made_up_name_start);
}

/// Gets one member's table. A shell's own node carries no traffic, so its table is the last choice.
class TableSource {
public:
    TableSource(Visitor& visitor, const VisitOptions& options)
        : visitor_(visitor), timeout_(options.timeout), was_named_(!options.member.empty()),
          member_(was_named_ ? options.member : visitor.introducer().value_or(own_name())) {}

    /// If there is none, `trouble` says why.
    std::optional<MemberReport> fetch() {
        ask();
        if (status_ == RequestStatus::NoService && !was_named_) {
            visitor_.plain_printer.problem(trouble_ + ", so this is the shell's own");
            member_ = own_name();
            ask();
        }
        if (answer_) {
            std::erase_if(answer_->rows, is_past_visitor);
        }
        return std::exchange(answer_, std::nullopt);
    }

    /// True unless the shell's own node has yet to probe a member.
    bool is_complete() const {
        const auto lacks_rtt = [](const MemberRow& row) {
            return row.route && row.rtt == Duration{};
        };
        return member_ != own_name() ||
               std::ranges::none_of(detail::report_members(visitor_.node).rows, lacks_rtt);
    }

    const std::string& trouble() const { return trouble_; }

private:
    const std::string& own_name() const { return visitor_.node.self().name; }

    void ask() {
        status_.reset();
        trouble_ = "stopped before " + member_ + " had answered";
        visitor_.node.request(member_, detail::members_service, {}, timeout_,
                              [this](const Reply& reply) { take(reply); });
        visitor_.run_until([this] { return status_.has_value(); });
    }

    void take(const Reply& reply) {
        status_ = reply.status;
        answer_ = detail::decode_report(reply.payload);
        trouble_ = member_ + " gave no table: ";
        trouble_ += reply.status == RequestStatus::Replied     ? "its reply cannot be read"
                    : reply.status == RequestStatus::NoService ? "it has not called serve_members"
                                                               : reply.error;
    }

    Visitor& visitor_;
    Duration timeout_;
    bool was_named_;
    std::string member_;
    std::optional<RequestStatus> status_;
    std::optional<MemberReport> answer_;
    std::string trouble_;
};

/// Two reports, since the traffic is their difference.
int show_once(Visitor& visitor, TableSource& source, Duration timeout) {
    const std::optional<MemberReport> earlier = source.fetch();
    std::optional<MemberReport> report;
    if (earlier) {
        visitor.run_until([&] { return source.is_complete(); }, timeout);
        visitor.run_for(between_tables);
        report = source.fetch();
    }
    if (!report) {
        visitor.plain_printer.problem(source.trouble());
        return exit_failure;
    }
    visitor.printer.members(*report, earlier);
    return 0;
}

int watch(Visitor& visitor, TableSource& source, bool redraws) {
    std::optional<MemberReport> earlier;
    do {
        std::optional<MemberReport> report = source.fetch();
        if (visitor.stopped() || !visitor.streams.out().empty()) {
            continue;
        }
        if (redraws) {
            visitor.streams.out().write("\x1b[H\x1b[2J", Outlet::Worth::Notice);
        }
        report ? visitor.printer.members(*report, earlier ? earlier : report)
               : visitor.printer.problem(source.trouble());
        earlier = std::move(report);
    } while (visitor.run_for(between_tables));
    return 0;
}

} // namespace

int run_members(const VisitOptions& options) {
    Visitor visitor(options.node);
    visitor.join();
    TableSource source(visitor, options);
    const bool redraws = isatty(STDOUT_FILENO) == 1 && !options.node.json;
    return visitor.finish(options.node.watch ? watch(visitor, source, redraws)
                                             : show_once(visitor, source, options.timeout));
}

} // namespace taut::tools
