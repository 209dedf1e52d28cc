#include "keys/ca.h"

#include <iostream>

#include "common/program.h"
#include "common/resolve.h"
#include "taut/event_loop.h"
#include "taut/node.h"
#include "taut/secure.h"
#include "taut/udp.h"

namespace taut::tools {
namespace {

using Command = CaOptions::Command;

constexpr Duration delivery_patience = std::chrono::seconds(10);

/// Before anything is signed or entered in the ledger.
void refuse_to_overwrite(const std::string& path) {
    if (std::filesystem::exists(std::filesystem::symlink_status(path))) {
        throw std::invalid_argument(path + " exists, and a secret is never overwritten");
    }
}

/// Joins the fleet until a member has the same bulletins, and then leaves.
bool deliver(Authority& authority, const std::vector<Endpoint>& members,
             const std::string& cluster) {
    RealUdpTransport socket(resolve(members.front().is_ipv4() ? "0.0.0.0:0" : "[::]:0"));
    const Identity identity = authority.issue("taut-ca");
    SecureTransport sealed(socket, identity);
    NodeConfig config{.name = identity.name()};
    config.session.cluster = cluster;
    config.relay.enabled = false;
    Node node(sealed, config);
    node.on_message([](const Member&, const Message&) {});
    EventLoop loop;
    loop.add(node);
    node.join(members);
    const Time give_up = socket.now() + delivery_patience;
    bool delivered = false;
    while (socket.now() < give_up &&
           (node.state() == NodeState::Running || node.state() == NodeState::Leaving)) {
        loop.run_once(); // A node that is dialling or joined always has a deadline soon.
        if (!delivered && sealed.stats().bulletins_shared) {
            delivered = true;
            node.leave();
        }
    }
    return delivered;
}

int announce(Authority& authority, const CaOptions& options) {
    std::vector<Endpoint> members;
    members.reserve(options.join.size());
    for (const std::string& text : options.join) {
        members.push_back(members.empty() ? resolve(text) : resolve_peer(text, members.front()));
    }
    std::string bulletin;
    if (options.command == Command::Retire) {
        bulletin = authority.retire_predecessors();
    } else {
        bulletin = options.for_good ? authority.revoke_for_good(options.name)
                                    : authority.revoke(options.name);
    }
    if (!(std::cout << bulletin << std::flush)) {
        throw std::runtime_error("cannot write the bulletin to standard output");
    }
    if (members.empty()) {
        // A comment, in case standard error goes to the same file.
        std::cerr << "# taut: no member knows yet. Use --join, or add this to a member's "
                     "NAME.id.bulletins and send it SIGHUP\n";
    } else if (deliver(authority, members, options.cluster)) {
        std::cerr << "# taut: a member has it, and tells the others\n";
    } else {
        throw std::runtime_error("no member has confirmed it, so the fleet may not know. Check "
                                 "--join and --cluster, and run this again");
    }
    return 0;
}

} // namespace

int run_ca(const CaOptions& options) {
    if (!options.out.empty()) {
        refuse_to_overwrite(options.out);
    }
    if (options.command == Command::Init) {
        const Authority made = options.authority.empty()
                                   ? Authority::create(options.out)
                                   : Authority::read(options.authority).replace(options.out);
        std::cout << "made the authority of fleet " << made.fleet_id() << '\n';
        return 0;
    }
    Authority authority = Authority::read(options.authority);
    if (options.command != Command::Issue) {
        return announce(authority, options);
    }
    authority.issue(options.name).save(options.out);
    std::cout << "made an identity in fleet " << authority.fleet_id() << '\n';
    return 0;
}

} // namespace taut::tools
