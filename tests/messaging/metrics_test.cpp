#include "taut/metrics.h"

#include "messaging/rig.h"

namespace taut::rig {
namespace {

TEST(Metrics, GiveTheFiguresUnderLabelsThatNoNameCanBreak) {
    Cluster mesh(1, radio);
    mesh.form(2);
    mesh.start(2, mesh.net.endpoint(Cluster::address(2)),
               {.name = "\"\\\n%\xff\xc3\xa9\xed\xa0\x80-2"})
        .join({Cluster::address(0)});
    mesh[0].send("node-1", ordered, bytes_of("x"));
    mesh.run_for(5s);
    const std::string text = prometheus_text(mesh[0]);
    for (const char* const line :
         {"\n# TYPE taut_members gauge\ntaut_members{node=\"node-0\",state=\"alive\"} 3\n",
          "\ntaut_member_sent_messages_total{node=\"node-0\",member=\"node-1\"} 1\n",
          "\ntaut_member_rtt_seconds{node=\"node-0\",member=\"node-1\"} 0.03",
          "\ntaut_member_up{node=\"node-0\",member=\"\\\"\\\\%0A%25%FF\xc3\xa9%ED%A0%80-2\"} "
          "1\n"}) {
        EXPECT_NE(text.find(line), std::string::npos) << line << text;
    }
}

} // namespace
} // namespace taut::rig
