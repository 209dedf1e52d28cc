// Wrong: a node that it cannot hear itself is taken for dead.

export function detector(net) {
  const heardAt = new Map(net.peers.map((peer) => [peer, Date.now()]));

  setInterval(() => {
    for (const peer of net.peers) {
      net.send(peer, [], "beat");
      if (Date.now() - heardAt.get(peer) > 3000) net.dead(peer);
    }
  }, 250);

  return {
    onPacket(from) {
      heardAt.set(from, Date.now());
      net.alive(from);
    },
  };
}
