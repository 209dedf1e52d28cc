// A program that uses a node, and topics only if it is told to.

#include "taut/node.h"
#include "taut/sim_net.h"

int main() {
    taut::SimNet net(1);
    taut::Node node(net.endpoint({0x0a000001, 7000}), {.name = "a"});
    node.broadcast(taut::Class::ReliableOrdered, {});
#ifdef WITH_TOPICS
    node.publish("a", taut::Class::ReliableOrdered, {});
#endif
    node.step();
}
