#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace taut::tools {

/// What happened in a mesh, for people to read. Nodes that come to the same belief share a line.
class Timeline {
public:
    /// The types of event that it reads.
    static const std::vector<std::string> types;

    void add(const nlohmann::ordered_json& event);
    std::string text() const;

private:
    struct Line {
        double at_ms = 0;
        std::string text;
        std::size_t followers = 0;
        double last_ms = 0;
    };

    void add_line(double at_ms, std::string text);
    void add_belief(const nlohmann::ordered_json& event);

    std::vector<Line> lines_;
    std::size_t omitted_ = 0;
    std::map<std::string, std::size_t> line_of_belief_;
    std::set<std::string> joiners_;
    bool has_news_ = false;
};

std::string format_summary(const std::string& title, const nlohmann::ordered_json& report,
                           const Timeline& timeline);

/// The lines of one row of a sweep, after the header if it is the first.
std::string format_csv(const nlohmann::ordered_json& row, bool is_first);

} // namespace taut::tools
