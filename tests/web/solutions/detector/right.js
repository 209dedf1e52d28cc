// Gossip of heartbeats: each node passes on how long ago it had news of every other.

const BEAT = 200;
const SILENCE = 2400;

export function detector(net) {
  const names = [net.name, ...net.peers].sort();
  const heardAt = new Map(names.map((name) => [name, Date.now()]));
  let turn = Math.floor(Math.random() * net.peers.length);

  setInterval(() => {
    heardAt.set(net.name, Date.now());
    const silence = (name) => Date.now() - heardAt.get(name);
    const ages = names.map((name) => Math.min(255, Math.ceil(silence(name) / 100)));
    net.send(net.peers[turn++ % net.peers.length], ages, "ages");
    for (const peer of net.peers) {
      if (silence(peer) > SILENCE) net.dead(peer);
      else net.alive(peer);
    }
  }, BEAT);

  return {
    onPacket(_from, ages) {
      names.forEach((name, index) => {
        // The extra 100 ms covers the journey, so that old news cannot grow younger.
        heardAt.set(name, Math.max(heardAt.get(name), Date.now() - 100 * ages[index] - 100));
      });
    },
  };
}
