/* The C API, in the shared library libtaut: `pkg-config --cflags --libs taut`. docs/c.md has its
 * rules, and the C++ headers say more of what each call does. */

#ifndef TAUT_TAUT_H
#define TAUT_TAUT_H

/* NOLINTBEGIN: this is C. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Errors */

typedef enum taut_status {
    TAUT_OK = 0,
    TAUT_WOULD_BLOCK = 1, /* A buffer is full: the only refusal that a retry cures. */
    TAUT_TOO_LARGE = 2,
    TAUT_INVALID_ARGUMENT = 3,
    TAUT_CLOSED = 4,
    TAUT_UNKNOWN_MEMBER = 5,
    TAUT_MEMBER_DOWN = 6,
    TAUT_SYSTEM_ERROR = 7, /* `errno` is set. */
    TAUT_LIMIT_REACHED = 8,
    TAUT_OUT_OF_MEMORY = 9,
    TAUT_FAILED = 10
} taut_status;

/* Why this thread's last failed call failed. It lasts until the next one does. */
const char* taut_last_error(void);

const char* taut_version(void);

/* The text lasts until this returns. */
typedef void (*taut_text_fn)(void* user, const char* text);

/* Options and keys */

typedef struct taut_options taut_options;

/* NULL if memory has run out. */
taut_options* taut_options_new(void);
void taut_options_free(taut_options* options);

/* Such as "bind" and "0.0.0.0:7000", or "key_file" and its path: docs/c.md lists them. */
taut_status taut_options_set(taut_options* options, const char* name, const char* value);

#define TAUT_KEY_TEXT_SIZE 128

/* Writes a new key's line, for a key file or for the option "keys". It holds the secret. */
taut_status taut_key_generate(char text[TAUT_KEY_TEXT_SIZE]);

/* Issues and revokes a fleet's identities, in the files of `taut ca`. It overwrites none. */
typedef struct taut_authority taut_authority;

taut_status taut_authority_create(const char* path, taut_authority** authority);
taut_status taut_authority_open(const char* path, taut_authority** authority);
void taut_authority_free(taut_authority* authority);

/* Makes a file for the option "identity_file". */
taut_status taut_authority_issue(taut_authority* authority, const char* name, const char* path);

/* Calls `take` at once with the bulletin, for taut_node_add_bulletins. */
taut_status taut_authority_revoke(taut_authority* authority, const char* name, taut_text_fn take,
                                  void* user);

/* Messages */

typedef enum taut_class {
    TAUT_UNRELIABLE = 0,
    TAUT_RELIABLE_UNORDERED = 1,
    TAUT_RELIABLE_ORDERED = 2
} taut_class;

typedef enum taut_outcome {
    TAUT_DELIVERED = 0,
    TAUT_DROPPED = 1,
    TAUT_OUTCOME_UNKNOWN = 2
} taut_outcome;

typedef enum taut_peer_event {
    TAUT_PEER_CONNECTED = 0,
    TAUT_PEER_RESTARTED = 1,
    TAUT_PEER_TIMED_OUT = 2,
    TAUT_PEER_CLOSED = 3
} taut_peer_event;

/* All zero, or NULL in its place, for the defaults. */
typedef struct taut_send_options {
    unsigned channel;
    int64_t ttl_ns; /* Zero for none. */
    bool has_key;
    uint64_t key;
    bool retain; /* Only for taut_node_publish. */
} taut_send_options;

typedef struct taut_message {
    const char* sender; /* NULL in a session. */
    const char* topic;  /* NULL unless it was published. */
    taut_class cls;
    unsigned channel;
    const void* data;
    size_t size;
} taut_message;

typedef struct taut_stats {
    int64_t rtt_ns;
    double loss;
    uint64_t rate; /* Bits per second. */
    uint64_t messages_sent;
    uint64_t messages_received;
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t retransmits;
    unsigned relays;
} taut_stats;

typedef void (*taut_message_fn)(void* user, const taut_message* message);
typedef void (*taut_outcome_fn)(void* user, uint64_t id, taut_outcome outcome);

/* `member` is NULL in a session. */
typedef void (*taut_writable_fn)(void* user, const char* member);
typedef void (*taut_peer_fn)(void* user, const char* member, taut_peer_event event);

/* Sessions */

typedef struct taut_session taut_session;

taut_status taut_session_open(const taut_options* options, taut_session** session);

/* Tells the peer nothing: call taut_session_close first, and step until it is closed. */
void taut_session_free(taut_session* session);

/* `id` may be NULL. */
taut_status taut_session_send(taut_session* session, taut_class cls, const void* data, size_t size,
                              const taut_send_options* options, uint64_t* id);

taut_status taut_session_on_message(taut_session* session, taut_message_fn handler, void* user);
taut_status taut_session_on_outcome(taut_session* session, taut_outcome_fn handler, void* user);
taut_status taut_session_on_writable(taut_session* session, taut_writable_fn handler, void* user);
taut_status taut_session_on_peer(taut_session* session, taut_peer_fn handler, void* user);

/* Step when the descriptor is readable, or the timeout has passed. Ask for the timeout before each
 * wait: it is rounded up, as for `poll`, and is -1 if there is none. */
int taut_session_fd(const taut_session* session);
int taut_session_timeout_ms(const taut_session* session);
int64_t taut_session_timeout_ns(const taut_session* session);
taut_status taut_session_step(taut_session* session);

/* Waits for work, for at most that long unless it is negative, and steps. */
taut_status taut_session_run_once(taut_session* session, int64_t max_wait_ns);

taut_status taut_session_set_paused(taut_session* session, bool paused);
taut_status taut_session_set_keys(taut_session* session, const char* key_text);
taut_status taut_session_stats(const taut_session* session, taut_stats* stats);
taut_status taut_session_close(taut_session* session);
bool taut_session_is_closed(const taut_session* session);

/* With an identity: lines from taut_authority_revoke or `taut ca revoke`. */
taut_status taut_session_add_bulletins(taut_session* session, const char* text);

/* Calls `take` at once for each new thing that an operator should hear of, such as a peer with
 * another key. Each kind comes at most once in 10 s. */
taut_status taut_session_warnings(taut_session* session, taut_text_fn take, void* user);

/* The address that was bound. It lasts as long as the session. */
const char* taut_session_address(const taut_session* session);

/* Nodes */

typedef struct taut_node taut_node;

typedef enum taut_member_state {
    TAUT_ALIVE = 0,
    TAUT_SUSPECT = 1,
    TAUT_DEAD = 2,
    TAUT_LEFT = 3
} taut_member_state;

typedef enum taut_node_state {
    TAUT_NODE_RUNNING = 0,
    TAUT_NODE_LEAVING = 1,
    TAUT_NODE_LEFT = 2,
    TAUT_NODE_NAME_TAKEN = 3
} taut_node_state;

typedef struct taut_member {
    const char* name;
    const char* address;
    const char* metadata;
    size_t metadata_size;
    taut_member_state state;
    uint64_t life; /* Another after each restart. */
} taut_member;

typedef void (*taut_member_fn)(void* user, const taut_member* member);

/* If it has not joined, the node keeps trying. */
typedef void (*taut_join_fn)(void* user, bool joined);

/* It begins to join the addresses of the option "join". */
taut_status taut_node_open(const taut_options* options, taut_node** node);

/* As a crash would: call taut_node_leave first, and step until it has left. No handler is called,
 * even of a request that has not ended. */
void taut_node_free(taut_node* node);

taut_status taut_node_send(taut_node* node, const char* member, taut_class cls, const void* data,
                           size_t size, const taut_send_options* options, uint64_t* id);

taut_status taut_node_on_message(taut_node* node, taut_message_fn handler, void* user);
taut_status taut_node_on_outcome(taut_node* node, taut_outcome_fn handler, void* user);
taut_status taut_node_on_writable(taut_node* node, taut_writable_fn handler, void* user);
taut_status taut_node_on_peer(taut_node* node, taut_peer_fn handler, void* user);
taut_status taut_node_on_member(taut_node* node, taut_member_fn handler, void* user);
taut_status taut_node_on_join(taut_node* node, taut_join_fn handler, void* user);

/* Calls `visit` at once for every member, this one included, in order of name. */
taut_status taut_node_members(const taut_node* node, taut_member_fn visit, void* user);

/* As for a session. */
int taut_node_fd(const taut_node* node);
int taut_node_timeout_ms(const taut_node* node);
int64_t taut_node_timeout_ns(const taut_node* node);
taut_status taut_node_step(taut_node* node);
taut_status taut_node_run_once(taut_node* node, int64_t max_wait_ns);
taut_status taut_node_set_paused(taut_node* node, bool paused);
taut_status taut_node_set_keys(taut_node* node, const char* key_text);
taut_status taut_node_stats(const taut_node* node, const char* member, taut_stats* stats);
taut_status taut_node_warnings(taut_node* node, taut_text_fn take, void* user);
const char* taut_node_address(const taut_node* node);

/* As for a session, and the node spreads them. */
taut_status taut_node_add_bulletins(taut_node* node, const char* text);

/* Calls `take` at once with the node's figures, in Prometheus's text format. */
taut_status taut_node_metrics(const taut_node* node, taut_text_fn take, void* user);

/* Begins a new recording for the visualizer, of at most 64 KiB to 64 MiB. Zero is 16 MiB. */
taut_status taut_node_record(taut_node* node, size_t max_bytes);

/* Calls `take` at once with the recording as it stands. */
taut_status taut_node_recording(const taut_node* node, taut_text_fn take, void* user);

taut_status taut_node_set_metadata(taut_node* node, const void* data, size_t size);
taut_status taut_node_leave(taut_node* node);
taut_node_state taut_node_get_state(const taut_node* node);

/* Topics */

typedef struct taut_subscription taut_subscription;

typedef struct taut_published {
    uint64_t id;
    size_t accepted; /* Members. */
    size_t refused;
} taut_published;

typedef void (*taut_published_fn)(void* user, uint64_t id, const char* member,
                                  taut_outcome outcome);

/* If a subscriber refuses, this gives the first one's reason, and taut_last_error names them all.
 * The others still get the message. `result` may be NULL. */
taut_status taut_node_publish(taut_node* node, const char* topic, taut_class cls, const void* data,
                              size_t size, const taut_send_options* options,
                              taut_published* result);
taut_status taut_node_on_published(taut_node* node, taut_published_fn handler, void* user);
taut_status taut_node_clear_retained(taut_node* node, const char* topic);
taut_status taut_node_count_subscribers(taut_node* node, const char* topic, size_t* count);

taut_status taut_node_subscribe(taut_node* node, const char* pattern, taut_message_fn handler,
                                void* user, taut_subscription** subscription);

/* Ends it. It may be called in any handler, or after its node was freed. */
void taut_subscription_free(taut_subscription* subscription);

/* Requests */

typedef struct taut_responder taut_responder;

typedef enum taut_request_status {
    TAUT_REPLIED = 0,
    TAUT_HANDLER_FAILED = 1,
    TAUT_NO_SERVICE = 2,
    TAUT_NOT_RUN = 3,
    TAUT_RESULT_UNKNOWN = 4
} taut_request_status;

typedef struct taut_reply {
    taut_request_status status;
    const void* data;
    size_t size;
    const char* error; /* Empty after TAUT_REPLIED. */
} taut_reply;

/* The handler owns `responder`, until it is given to one of the three calls that answer. */
typedef void (*taut_request_fn)(void* user, const char* sender, const void* data, size_t size,
                                taut_responder* responder);
typedef void (*taut_reply_fn)(void* user, const taut_reply* reply);

/* A NULL handler ends the service. */
taut_status taut_node_serve(taut_node* node, const char* name, taut_request_fn handler, void* user);

/* After TAUT_OK the handler is called exactly once. `id` may be NULL. */
taut_status taut_node_request(taut_node* node, const char* member, const char* name,
                              const void* data, size_t size, int64_t timeout_ns, unsigned channel,
                              taut_reply_fn handler, void* user, uint64_t* id);

/* TAUT_CLOSED if it had ended. */
taut_status taut_node_cancel(taut_node* node, uint64_t id);

/* Each frees the responder, whatever it gives, and may be called after its node was freed. */
taut_status taut_responder_reply(taut_responder* responder, const void* data, size_t size);
taut_status taut_responder_fail(taut_responder* responder, const char* error);

/* For work that was not begun and never will be: the caller gets TAUT_NOT_RUN. */
taut_status taut_responder_decline(taut_responder* responder, const char* cause);

bool taut_responder_is_cancelled(const taut_responder* responder);

#ifdef __cplusplus
}
#endif

/* NOLINTEND */

#endif
