// taut._native: a `Host` in Python's types. taut/_native.pyi describes it.

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cmath>

#include "host.h"
#include "services/reports/member_report.h"
#include "taut/metrics.h"

namespace nb = nanobind;
using namespace nb::literals;

namespace taut::python {
namespace {

/// A name from the network need not be UTF-8, and must still lead back to its member.
nb::str str_of(std::string_view text) {
    return nb::steal<nb::str>(
        PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape"));
}

nb::bytes bytes_of(std::string_view text) {
    return nb::bytes(text.data(), text.size());
}

std::string_view view_of(const nb::bytes& bytes) {
    return {bytes.c_str(), bytes.size()};
}

/// The contents of anything with the buffer protocol.
class Buffer {
public:
    explicit Buffer(nb::handle object) {
        if (PyObject_GetBuffer(object.ptr(), &view_, PyBUF_SIMPLE) != 0) {
            throw nb::python_error();
        }
    }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { PyBuffer_Release(&view_); }

    ByteSpan bytes() const {
        return {static_cast<const std::byte*>(view_.buf), static_cast<std::size_t>(view_.len)};
    }

private:
    Py_buffer view_{};
};

Duration duration_of(double seconds) {
    if (std::isnan(seconds)) {
        throw std::invalid_argument("a time must be a number");
    }
    return std::chrono::ceil<Duration>(
        std::chrono::duration<double>(std::clamp(seconds, 0.0, 3e9)));
}

double seconds_of(Duration duration) {
    return std::chrono::duration<double>(duration).count();
}

SendOptions options_of(unsigned channel, std::optional<double> ttl,
                       std::optional<std::uint64_t> key, bool retain) {
    return {channel, ttl ? std::optional(duration_of(*ttl)) : std::nullopt, key, retain};
}

/// An inbox, which stays open while Python holds this.
struct Reader {
    Reader(std::shared_ptr<Host> owner, const std::optional<std::string>& pattern, bool latest)
        : host(std::move(owner)) {
        std::tie(id, inbox) = host->open_inbox(pattern, latest);
    }
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    ~Reader() { host->close_inbox(id); }

    std::shared_ptr<Host> host;
    Host::Id id = 0;
    std::shared_ptr<Inbox> inbox;
};

void open_host(Host* place, const std::vector<std::pair<std::string, nb::bytes>>& settings) {
    bindings::Options options;
    for (const auto& [name, value] : settings) {
        options.set(name, view_of(value));
    }
    const nb::gil_scoped_release unlocked; // Names may take long to resolve.
    new (place) Host(options);
}

/// The number of members that accepted it, unless there is more to say.
nb::object publish(Host& host, std::string_view topic, nb::handle payload, std::uint8_t cls,
                   unsigned channel, std::optional<double> ttl, std::optional<std::uint64_t> key,
                   bool retain) {
    const Buffer buffer(payload);
    const SendOptions options = options_of(channel, ttl, key, retain);
    const PublishResult result = host.publish(topic, Class{cls}, buffer.bytes(), options);
    if (result) {
        return nb::int_(result.accepted);
    }
    nb::dict refused;
    for (const Refused& one : result.refused) {
        refused[str_of(one.member)] = static_cast<int>(one.status);
    }
    return nb::make_tuple(static_cast<int>(result.status), result.accepted, refused);
}

int send_to(Host& host, const nb::bytes& member, nb::handle payload, std::uint8_t cls,
            unsigned channel, std::optional<double> ttl, std::optional<std::uint64_t> key) {
    const Buffer buffer(payload);
    const SendOptions options = options_of(channel, ttl, key, false);
    return static_cast<int>(host.send(view_of(member), Class{cls}, buffer.bytes(), options));
}

nb::list list_of(const std::vector<std::string>& names) {
    nb::list list;
    for (const std::string& name : names) {
        list.append(str_of(name));
    }
    return list;
}

nb::list members(Host& host) {
    nb::list list;
    for (const detail::MemberRow& row : host.with_node(detail::report_members).rows) {
        list.append(nb::make_tuple(str_of(row.name), row.address, bytes_of(row.metadata),
                                   static_cast<int>(row.state), row.life, seconds_of(row.rtt),
                                   row.loss, row.rate,
                                   list_of(row.route.value_or(MemberRoute{}).via)));
    }
    return list;
}

nb::tuple take_news(Host& host) {
    const Host::News news = host.take_news();
    nb::list results;
    for (const Host::Result& result : news.results) {
        results.append(
            nb::make_tuple(result.request, static_cast<int>(result.status), bytes_of(result.text)));
    }
    return nb::make_tuple(news.inboxes, results, news.requests, news.cancelled,
                          list_of(news.warnings));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const std::system_error& error) {
        PyErr_SetObject(PyExc_OSError,
                        nb::make_tuple(error.code().value(), str_of(error.what())).ptr());
    }
}

void define_messages(nb::module_& module) {
    nb::class_<Received>(module, "Message")
        .def_prop_ro("sender", [](const Received& m) { return str_of(m.sender); })
        .def_prop_ro("topic", [](const Received& m) { return str_of(m.topic); })
        .def_prop_ro("payload", [](const Received& m) { return bytes_of(m.payload); })
        .def_prop_ro("cls", [](const Received& m) { return static_cast<int>(m.cls); })
        .def_ro("channel", &Received::channel)
        .def("__repr__", [](const Received& m) {
            return nb::str("<Message from {!r} on {!r}, {} bytes>")
                .format(str_of(m.sender), str_of(m.topic), m.payload.size());
        });
    nb::class_<Reader>(module, "Reader")
        .def(nb::init<std::shared_ptr<Host>, const std::optional<std::string>&, bool>(), "host"_a,
             "pattern"_a.none(), "latest"_a)
        .def_ro("id", &Reader::id)
        .def("take", [](Reader& reader) { return reader.host->take(*reader.inbox); })
        .def("is_empty", [](Reader& reader) { return reader.inbox->empty(); })
        .def("close", [](Reader& reader) { reader.host->close_inbox(reader.id); });
}

void define_membership(nb::class_<Host>& host) {
    host.def("members", members)
        .def("metrics", [](Host& h) { return h.with_node(prometheus_text); })
        .def("identity",
             [](Host& h) {
                 const Member self = h.with_node([](Node& node) { return node.self(); });
                 return nb::make_tuple(str_of(self.name), self.endpoint.to_string());
             })
        .def("state",
             [](Host& h) {
                 return static_cast<int>(h.with_node([](Node& node) { return node.state(); }));
             })
        .def("joined",
             [](Host& h) {
                 const std::optional<JoinResult> result = h.join_result();
                 return result ? std::optional(result == JoinResult::Joined) : std::nullopt;
             })
        .def("set_metadata",
             [](Host& h, const nb::bytes& metadata) {
                 h.with_node(
                     [&](Node& node) { node.set_metadata(std::string(view_of(metadata))); });
             })
        .def("set_keys", &Host::set_keys)
        .def("add_bulletins", &Host::add_bulletins)
        .def("record", &Host::record)
        .def("recording", &Host::recording)
        .def("leave", &Host::leave);
}

void define_messaging(nb::class_<Host>& host) {
    host.def("publish", publish, "topic"_a, "payload"_a, "cls"_a, "channel"_a, "ttl"_a.none(),
             "key"_a.none(), "retain"_a)
        .def("send", send_to, "member"_a, "payload"_a, "cls"_a, "channel"_a, "ttl"_a.none(),
             "key"_a.none())
        .def(
            "is_blocked",
            [](Host& h, const std::optional<nb::bytes>& member) {
                return h.is_blocked(member ? std::optional<std::string>(view_of(*member))
                                           : std::nullopt);
            },
            "member"_a.none())
        .def("mark", &Host::mark)
        .def("settle", &Host::settle)
        .def("clear_retained",
             [](Host& h, std::string_view topic) {
                 h.with_node([&](Node& node) { node.clear_retained(topic); });
             })
        .def("subscribers",
             [](Host& h, std::string_view topic) {
                 return list_of(h.with_node([&](Node& node) { return node.subscribers(topic); }));
             })
        .def("request",
             [](Host& h, const nb::bytes& member, std::string_view name, nb::handle payload,
                double timeout, unsigned channel) {
                 return h.request(view_of(member), name, Buffer(payload).bytes(),
                                  duration_of(timeout), channel);
             })
        .def("cancel",
             [](Host& h, RequestId id) { h.with_node([&](Node& node) { node.cancel(id); }); })
        .def("serve", &Host::serve)
        .def("begin", &Host::begin)
        .def("close_desk", &Host::close_desk)
        .def("answer", [](Host& h, Desk::Id id, std::uint8_t answer, const nb::bytes& text) {
            h.answer(id, Desk::Answer{answer}, view_of(text));
        });
}

} // namespace
} // namespace taut::python

NB_MODULE(_native, module) {
    using namespace taut::python;
    module.doc() = "The node's thread. Use taut.Node or taut.BlockingNode.";
    nb::set_leak_warnings(false); // A program may well end with its node open.
    nb::register_exception_translator(translate);
    const nb::exception<Host::Closed> closed(module, "Closed", PyExc_RuntimeError);

    nb::class_<Host> host(module, "Host");
    host.def("__init__", open_host)
        .def("fd", &Host::fd)
        .def("take_news", take_news)
        .def("stop", &Host::stop)
        .def("abandon", [](Host& h) {
            h.abandon();
            nb::find(h).inc_ref();
        });
    define_membership(host);
    define_messaging(host);
    define_messages(module);
    module.def("generate_key", [] { return taut::Key::generate().to_string(); });
}
