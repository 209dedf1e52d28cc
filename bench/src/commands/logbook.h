#pragma once

#include "commands/measure.h"
#include "results/table.h"

namespace taut::bench {

/// One part's records. With `--out` they are kept in `<name>.csv`, and how they were measured in
/// `<name>.txt`, so that a resumed run cannot mix methods or machines.
class Logbook {
public:
    /// Throws rather than lose results that are there, unless told to resume or overwrite.
    Logbook(const MeasureOptions& options, std::string name, Table empty, std::string method);

    const Table& table() const { return table_; }
    bool has(Record key, const std::string& transport, int run) const;
    void add(std::vector<Record> records, int run);

private:
    std::filesystem::path file(const char* extension) const;

    std::optional<std::filesystem::path> folder_;
    std::string name_;
    Table table_;
    std::string method_;
};

} // namespace taut::bench
