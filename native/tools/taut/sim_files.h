#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "taut/endpoint.h"

namespace taut::tools {

/// Reads a file, or standard input for `-`. It stops just past `limit` bytes.
std::string read_text(const std::string& path, std::size_t limit);

/// A file, or standard output for `-`. Every failure throws, and names the file.
class OutputFile {
public:
    explicit OutputFile(const std::string& path);

    void write(std::string_view text);
    void flush();

private:
    std::string name_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Writes a pcap file of raw IPv4 packets, with times in nanoseconds.
class PcapWriter {
public:
    explicit PcapWriter(const std::string& path);

    /// `bytes` are a UDP payload, or a whole TCP segment.
    void add(Time time, const Endpoint& from, const Endpoint& to, std::uint8_t ip_protocol,
             ByteSpan bytes);
    void flush() { file_.flush(); }

private:
    OutputFile file_;
};

} // namespace taut::tools
