// One Zenoh session, for taut_bench. Zenoh's threads serve a whole process and keep to one network
// namespace, so each session is a process. Its standard input is a socket of records, on which it
// writes one of a byte once it is ready for its work:
//
//   exchange    publishes each record to PEER, and writes one for each sample
//   ask         queries PEER with each record, and writes one for each reply
//   answer      echoes each query at once, and writes a record for it
//   flood:SIZE  publishes to PEER as fast as it can
//   count       answers each record with the number of samples so far

#include <sys/socket.h>
#include <unistd.h>
#include <zenoh.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <iostream>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

using Record = std::span<const std::uint8_t>;

struct Setup {
    const z_loaned_session_t* session;
    const char* name;
    const char* peer;
    bool express; ///< No message waits for a batch.
};

void require(z_result_t result, const std::string& what) {
    if (result != Z_OK) {
        throw std::runtime_error("cannot " + what + ": error " + std::to_string(result));
    }
}

z_view_keyexpr_t key_of(const char* name) {
    z_view_keyexpr_t key;
    require(z_view_keyexpr_from_str(&key, name), "make a key");
    return key;
}

z_owned_bytes_t copy_of(Record record) {
    z_owned_bytes_t payload;
    z_bytes_copy_from_buf(&payload, record.data(), record.size());
    return payload;
}

void write_record(const z_loaned_bytes_t* payload) {
    z_owned_slice_t bytes;
    if (z_bytes_to_slice(payload, &bytes) == Z_OK) {
        ::send(STDIN_FILENO, z_slice_data(z_loan(bytes)), z_slice_len(z_loan(bytes)), MSG_NOSIGNAL);
        z_drop(z_move(bytes));
    }
}

void report_ready() {
    ::send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
}

void for_each_record(const auto& action) {
    std::array<std::uint8_t, 65'536> record{};
    for (ssize_t size = 0; (size = ::recv(STDIN_FILENO, record.data(), record.size(), 0)) > 0;) {
        action(Record(record).first(static_cast<std::size_t>(size)));
    }
}

void await_match(const auto& get_status) {
    for (z_matching_status_t status{}; !status.matching;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        require(get_status(&status), "find the peer");
    }
}

void subscribe(const Setup& setup, void (*on_sample)(z_loaned_sample_t*, void*)) {
    const z_view_keyexpr_t key = key_of(setup.name);
    z_owned_closure_sample_t callback;
    z_closure_sample(&callback, on_sample, nullptr, nullptr);
    require(z_declare_background_subscriber(setup.session, z_loan(key), z_move(callback), nullptr),
            "subscribe");
}

z_owned_publisher_t matched_publisher(const Setup& setup) {
    const z_view_keyexpr_t key = key_of(setup.peer);
    z_publisher_options_t options;
    z_publisher_options_default(&options);
    options.congestion_control = Z_CONGESTION_CONTROL_BLOCK; // By default it may drop messages.
    options.is_express = setup.express;
    z_owned_publisher_t publisher;
    require(z_declare_publisher(setup.session, &publisher, z_loan(key), &options),
            "make a publisher");
    await_match([&](z_matching_status_t* status) {
        return z_publisher_get_matching_status(z_loan(publisher), status);
    });
    return publisher;
}

/// A message that Zenoh refuses is counted as lost.
void put(const z_owned_publisher_t& publisher, Record record) {
    z_owned_bytes_t payload = copy_of(record);
    z_publisher_put(z_loan(publisher), z_move(payload), nullptr);
}

void exchange(const Setup& setup) {
    subscribe(setup, [](z_loaned_sample_t* sample, void* /*context*/) {
        write_record(z_sample_payload(sample));
    });
    const z_owned_publisher_t publisher = matched_publisher(setup);
    report_ready();
    for_each_record([&](Record record) { put(publisher, record); });
}

void on_reply(z_loaned_reply_t* reply, void* /*context*/) {
    if (const z_loaned_sample_t* const sample = z_reply_ok(reply)) {
        write_record(z_sample_payload(sample));
    }
}

void ask(const Setup& setup) {
    const z_view_keyexpr_t key = key_of(setup.peer);
    z_querier_options_t options;
    z_querier_options_default(&options);
    options.consolidation = z_query_consolidation_none(); // Or a reply waits for any others.
    options.is_express = setup.express;
    options.timeout_ms = 60'000;
    z_owned_querier_t querier;
    require(z_declare_querier(setup.session, &querier, z_loan(key), &options), "make a querier");
    await_match([&](z_matching_status_t* status) {
        return z_querier_get_matching_status(z_loan(querier), status);
    });
    report_ready();
    for_each_record([&](Record record) {
        z_owned_bytes_t payload = copy_of(record);
        z_querier_get_options_t query;
        z_querier_get_options_default(&query);
        query.payload = z_move(payload);
        z_owned_closure_reply_t callback;
        z_closure_reply(&callback, on_reply, nullptr, nullptr);
        z_querier_get(z_loan(querier), "", z_move(callback), &query);
    });
}

void on_query(z_loaned_query_t* query, void* setup) {
    z_owned_bytes_t payload;
    z_bytes_clone(&payload, z_query_payload(query));
    z_query_reply_options_t options;
    z_query_reply_options_default(&options);
    options.is_express = static_cast<const Setup*>(setup)->express;
    z_query_reply(query, z_query_keyexpr(query), z_move(payload), &options);
    write_record(z_query_payload(query));
}

void answer(Setup& setup) {
    const z_view_keyexpr_t key = key_of(setup.name);
    z_owned_closure_query_t callback;
    z_closure_query(&callback, on_query, nullptr, &setup);
    require(z_declare_background_queryable(setup.session, z_loan(key), z_move(callback), nullptr),
            "serve");
    report_ready();
    for_each_record([](Record /*answered_already*/) {});
}

[[noreturn]] void flood(const Setup& setup, std::size_t size) {
    const z_owned_publisher_t publisher = matched_publisher(setup);
    const z_owned_bytes_t message = copy_of(std::vector<std::uint8_t>(size));
    report_ready();
    for (;;) {
        z_owned_bytes_t payload;
        z_bytes_clone(&payload, z_loan(message)); // Shared, as in Zenoh's own throughput example.
        z_publisher_put(z_loan(publisher), z_move(payload), nullptr);
    }
}

void count(const Setup& setup) {
    static std::atomic<std::uint64_t> samples = 0;
    subscribe(setup, [](z_loaned_sample_t* /*sample*/, void* /*context*/) {
        samples.fetch_add(1, std::memory_order_relaxed);
    });
    report_ready();
    for_each_record([](Record /*question*/) {
        const std::uint64_t so_far = samples;
        ::send(STDIN_FILENO, &so_far, sizeof so_far, MSG_NOSIGNAL);
    });
}

void work(const std::string& what, Setup& setup) {
    const std::string flood_prefix = "flood:";
    if (what == "exchange") {
        exchange(setup);
    } else if (what == "ask") {
        ask(setup);
    } else if (what == "answer") {
        answer(setup);
    } else if (what == "count") {
        count(setup);
    } else if (what.starts_with(flood_prefix)) {
        flood(setup, std::stoul(what.substr(flood_prefix.size())));
    } else {
        throw std::runtime_error("no work is called " + what);
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() != 6) {
        std::cerr << "usage: taut_zenoh_peer WORK NAME PEER express|batched CONFIGURATION\n";
        return 2;
    }
    try {
        z_owned_config_t config;
        require(zc_config_from_str(&config, words[5].c_str()), "read the configuration");
        z_owned_session_t session;
        require(z_open(&session, z_move(config), nullptr), "open a session");
        static Setup setup{z_loan(session), argv[2], argv[3], words[4] == "express"};
        work(words[1], setup);
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "taut_zenoh_peer: " << error.what() << '\n';
        return 1;
    }
}
