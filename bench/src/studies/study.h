#pragma once

#include "pipes/contender.h"
#include "results/table.h"

namespace taut::bench {

/// A bound on one of taut's figures.
struct Target {
    enum class Side : bool { AtMost, AtLeast };

    std::string column;
    Side side;
    double bound;
    std::string times{}; ///< A transport whose figure the bound multiplies.
    std::string of{};    ///< The transport that is judged, unless it is the row's first.
};

inline Target at_least(const char* column, double bound, const char* times = "") {
    return {column, Target::Side::AtLeast, bound, times};
}

inline Target at_most(const char* column, double bound) {
    return {column, Target::Side::AtMost, bound};
}

/// What one trial found.
struct Findings {
    Record figures;
    std::vector<Record> series{}; ///< Its course in time, with the columns of `series_table`.
};

/// A situation that each of some transports meets, in network namespaces of its own.
struct StudyRow {
    std::string name;
    std::string label;
    std::vector<std::string> transports;
    std::vector<Target> targets;
    Duration length;

    /// Packets a second, by estimate. A trial that needs the machine to itself has infinity.
    double load;

    std::function<Findings(const Contender&, std::uint64_t seed)> run;
    bool plotted = false;

    Record key() const { return {{"row", name}}; }
};

struct Figure {
    std::string column;
    std::string label;
};

/// Rows that share a CSV file.
struct Study {
    std::string name;
    std::vector<Figure> figures;
    std::vector<std::string> overview; ///< The columns that sum up every row.
    std::string common_target;         ///< A column on which most rows have the same target.
    std::vector<StudyRow> rows;

    /// With its columns and no records.
    Table table() const;
};

/// Congestion control, shedding and path MTU, on narrow, deep, shared and changing links.
const Study& link_study();

/// Relays, NAT and second paths, in meshes of nodes.
const Study& route_study();

/// Requests and topics: under loss, and at full speed.
const Study& messaging_latency_study();
const Study& messaging_throughput_study();

std::vector<const Study*> all_studies();

Table series_table();

} // namespace taut::bench
