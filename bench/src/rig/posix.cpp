#include "rig/posix.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <stdexcept>

namespace taut::bench {

std::string dotted(std::uint32_t ipv4) {
    const std::string text = Endpoint(ipv4, 0).to_string();
    return text.substr(0, text.find(':'));
}

sockaddr_in socket_address(std::uint32_t ipv4, std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(ipv4)}};
}

Descriptor bound_socket(int type, std::uint32_t ipv4) {
    Descriptor socket = own(::socket(AF_INET, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), "socket");
    const sockaddr_in address = socket_address(ipv4, 0);
    checked(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "bind");
    return socket;
}

std::uint16_t port_of(int socket) {
    sockaddr_in address{};
    socklen_t length = sizeof address;
    checked(::getsockname(socket, reinterpret_cast<sockaddr*>(&address), &length), "getsockname");
    return ntohs(address.sin_port);
}

void enlarge_buffers(int socket) {
    const int size = 16 << 20;
    for (const auto& [forced, capped] :
         {std::pair{SO_RCVBUFFORCE, SO_RCVBUF}, std::pair{SO_SNDBUFFORCE, SO_SNDBUF}}) {
        if (::setsockopt(socket, SOL_SOCKET, forced, &size, sizeof size) < 0) {
            checked(::setsockopt(socket, SOL_SOCKET, capped, &size, sizeof size), "socket buffer");
        }
    }
}

void allow_many_descriptors() {
    rlimit limit{};
    checked(::getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
    limit.rlim_cur = limit.rlim_max;
    checked(::setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

namespace {

pid_t spawn_with_output(std::vector<std::string>& words, int output, int input = STDIN_FILENO) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input != STDIN_FILENO) {
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    }
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    // A program inherits real-time scheduling, but must not hold up the thread that started it.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    const sched_param lowest{.sched_priority = ::sched_getscheduler(0) == SCHED_RR ? 1 : 0};
    posix_spawnattr_setschedparam(&attributes, &lowest);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSCHEDPARAM);
    pid_t child = 0;
    const int error =
        posix_spawnp(&child, arguments[0], &actions, &attributes, &arguments[0], environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
    }
    return child;
}

} // namespace

void run_command(std::vector<std::string> words) {
    std::array<int, 2> ends{};
    checked(::pipe2(ends.data(), O_CLOEXEC), "pipe");
    const Descriptor reader(ends[0]);
    const pid_t child = spawn_with_output(words, Descriptor(ends[1]).get());

    std::string output;
    std::array<char, 256> chunk{};
    for (ssize_t size = 0; (size = ::read(reader.get(), chunk.data(), chunk.size())) > 0;) {
        output.append(chunk.data(), static_cast<std::size_t>(size));
    }
    int status = 0;
    checked(::waitpid(child, &status, 0), "waitpid");
    if (status != 0) {
        throw std::runtime_error(words[0] + " " + words[1] +
                                 " failed: " + output.substr(0, output.find('\n')));
    }
}

Child::Child(const std::vector<std::string>& words, Duration limit, int input) {
    const auto seconds = std::chrono::ceil<std::chrono::seconds>(limit).count();
    std::vector<std::string> command{"timeout", "--foreground", std::to_string(seconds)};
    command.insert(command.end(), words.begin(), words.end());
    const Descriptor silence = own(::open("/dev/null", O_WRONLY | O_CLOEXEC), "open /dev/null");
    process_ = spawn_with_output(command, silence.get(), input);
}

Child::~Child() {
    ::kill(process_, SIGTERM);
    ::waitpid(process_, nullptr, 0);
}

} // namespace taut::bench
