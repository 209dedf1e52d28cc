#include "sim_files.h"

#include <netinet/in.h>

#include <system_error>

namespace taut::tools {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr std::size_t ip_header_size = 20;
constexpr std::size_t udp_header_size = 8;

[[noreturn]] void fail_with_errno(const std::string& what) {
    throw std::system_error(errno, std::generic_category(), what);
}

File open_file(const std::string& path, const char* mode, std::FILE* standard) {
    if (path == "-") {
        return {standard, [](std::FILE*) { return 0; }};
    }
    File file(std::fopen(path.c_str(), mode), std::fclose);
    if (!file) {
        fail_with_errno("cannot open " + path);
    }
    return file;
}

/// In network byte order, which pcap readers accept for the file's own headers too.
std::string number(std::uint64_t value, int size) {
    std::string bytes;
    while (size-- > 0) {
        bytes += static_cast<char>(value >> (8 * size));
    }
    return bytes;
}

std::string ipv4_of(const Endpoint& endpoint) {
    return {endpoint.address().end() - 4, endpoint.address().end()};
}

/// RFC 1071. A sum of zero is sent in its other form, because to UDP zero means "none".
std::string internet_checksum(std::string_view bytes) {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        sum += std::uint64_t{static_cast<unsigned char>(bytes[i])} << (i % 2 == 0 ? 8 : 0);
    }
    return number(0xffff - sum % 0xffff, 2);
}

std::string transport_packet(const Endpoint& from, const Endpoint& to, std::uint8_t protocol,
                             ByteSpan bytes) {
    std::string packet;
    if (protocol == IPPROTO_UDP) {
        packet = number(from.port(), 2) + number(to.port(), 2) +
                 number(udp_header_size + bytes.size(), 2) + number(0, 2);
    }
    packet.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());

    const std::size_t checksum_at = protocol == IPPROTO_UDP ? 6 : 16;
    packet.replace(checksum_at, 2, number(0, 2));
    const std::string pseudo_header =
        ipv4_of(from) + ipv4_of(to) + number(protocol, 2) + number(packet.size(), 2);
    return packet.replace(checksum_at, 2, internet_checksum(pseudo_header + packet));
}

} // namespace

std::string read_text(const std::string& path, std::size_t limit) {
    const File file = open_file(path, "rb", stdin);
    std::string text;
    std::array<char, 65'536> chunk{};
    while (text.size() <= limit && std::feof(file.get()) == 0) {
        text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
        if (std::ferror(file.get()) != 0) {
            fail_with_errno("cannot read " + path);
        }
    }
    return text;
}

OutputFile::OutputFile(const std::string& path)
    : name_(path == "-" ? "standard output" : path), file_(open_file(path, "wb", stdout)) {}

void OutputFile::write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) {
        fail_with_errno("cannot write " + name_);
    }
}

void OutputFile::flush() {
    if (std::fflush(file_.get()) != 0) {
        fail_with_errno("cannot write " + name_);
    }
}

PcapWriter::PcapWriter(const std::string& path) : file_(path) {
    constexpr std::uint32_t nanosecond_magic = 0xa1b23c4d;
    constexpr std::uint32_t version_2_4 = 0x00020004;
    constexpr std::uint32_t longest_packet = 65'535;
    constexpr std::uint32_t linktype_raw = 101;
    file_.write(number(nanosecond_magic, 4) + number(version_2_4, 4) + number(0, 8) +
                number(longest_packet, 4) + number(linktype_raw, 4));
}

void PcapWriter::add(Time time, const Endpoint& from, const Endpoint& to, std::uint8_t ip_protocol,
                     ByteSpan bytes) {
    constexpr std::uint32_t version_and_length = 0x4500;
    constexpr std::uint32_t dont_fragment = 0x4000;
    constexpr std::uint32_t time_to_live = 64;
    const std::string packet = transport_packet(from, to, ip_protocol, bytes);
    const std::size_t size = ip_header_size + packet.size();
    std::string header = number(version_and_length, 2) + number(size, 2) +
                         number(dont_fragment, 4) + number(time_to_live, 1) +
                         number(ip_protocol, 1) + number(0, 2) + ipv4_of(from) + ipv4_of(to);
    header.replace(10, 2, internet_checksum(header));

    const std::chrono::seconds second(1);
    file_.write(number(time / second, 4) + number((time % second).count(), 4) + number(size, 4) +
                number(size, 4) + header + packet);
}

} // namespace taut::tools
