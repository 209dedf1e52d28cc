// One Zenoh router, for taut_bench. Zenoh's threads serve a whole process and keep to one network
// namespace, so each router is a process. Its standard input is a socket of records: it publishes
// those that it reads, and writes one for each sample, and one of a byte once it has a subscriber.

#include <sys/socket.h>
#include <unistd.h>
#include <zenoh.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>

namespace {

void require(z_result_t result, const std::string& what) {
    if (result != Z_OK) {
        throw std::runtime_error("cannot " + what + ": error " + std::to_string(result));
    }
}

void hand_over(z_loaned_sample_t* sample, void* /*context*/) {
    z_owned_slice_t bytes;
    if (z_bytes_to_slice(z_sample_payload(sample), &bytes) == Z_OK) {
        ::send(STDIN_FILENO, z_slice_data(z_loan(bytes)), z_slice_len(z_loan(bytes)), MSG_NOSIGNAL);
        z_drop(z_move(bytes));
    }
}

/// It talks only to the addresses that it is given: it does not scout, or share memory.
z_owned_session_t open_router(const std::string& lease_ms, const std::string& own_address,
                              std::span<char*> neighbours) {
    const auto endpoint = [](const std::string& address) { return "'tcp/" + address + ":7447',"; };
    std::string text = "{mode: 'router', listen: {endpoints: [" + endpoint(own_address) +
                       "]}, connect: {endpoints: [";
    for (const char* address : neighbours) {
        text += endpoint(address);
    }
    text +=
        "]}, scouting: {multicast: {enabled: false}}, transport: {shared_memory: {enabled: false}";
    text += lease_ms == "default" ? "}}" : ", link: {tx: {lease: " + lease_ms + "}}}}";

    z_owned_config_t config;
    require(zc_config_from_str(&config, text.c_str()), "read the configuration");
    z_owned_session_t session;
    require(z_open(&session, z_move(config), nullptr), "open a session");
    return session;
}

void subscribe(const z_loaned_session_t* session, const char* name) {
    z_view_keyexpr_t key;
    require(z_view_keyexpr_from_str(&key, name), "make a key");
    z_owned_closure_sample_t callback;
    z_closure_sample(&callback, hand_over, nullptr, nullptr);
    require(z_declare_background_subscriber(session, z_loan(key), z_move(callback), nullptr),
            "subscribe");
}

void publish_input(const z_loaned_session_t* session, const char* name) {
    z_view_keyexpr_t key;
    require(z_view_keyexpr_from_str(&key, name), "make a key");
    z_publisher_options_t options;
    z_publisher_options_default(&options);
    options.congestion_control = Z_CONGESTION_CONTROL_BLOCK; // By default it may drop messages.
    z_owned_publisher_t publisher;
    require(z_declare_publisher(session, &publisher, z_loan(key), &options), "make a publisher");

    for (z_matching_status_t status{}; !status.matching;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        require(z_publisher_get_matching_status(z_loan(publisher), &status), "find subscribers");
    }
    ::send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);

    std::array<std::uint8_t, 65'536> record{};
    for (ssize_t size = 0; (size = ::recv(STDIN_FILENO, record.data(), record.size(), 0)) > 0;) {
        z_owned_bytes_t payload;
        z_bytes_copy_from_buf(&payload, record.data(), static_cast<std::size_t>(size));
        // A message that Zenoh refuses is counted as lost.
        z_publisher_put(z_loan(publisher), z_move(payload), nullptr);
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::span words(argv, static_cast<std::size_t>(argc));
    if (words.size() < 5) {
        std::cerr << "usage: taut_zenoh_peer NAME PEER LEASE_MS|default ADDRESS [NEIGHBOUR...]\n";
        return 2;
    }
    try {
        const z_owned_session_t session = open_router(words[3], words[4], words.subspan(5));
        subscribe(z_loan(session), words[1]);
        publish_input(z_loan(session), words[2]);
        return 0;
    } catch (const std::runtime_error& error) {
        std::cerr << "taut_zenoh_peer: " << error.what() << '\n';
        return 1;
    }
}
