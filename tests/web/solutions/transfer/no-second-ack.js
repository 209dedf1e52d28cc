// Wrong: stop-and-wait whose receiver does not acknowledge a repeat.

const sum = (bytes) => bytes.reduce((total, byte) => total + byte, 0) & 255;
const seal = (bytes) => [sum(bytes), ...bytes];
const isIntact = (packet) => sum(packet.slice(1)) === packet[0];

export function sender(net) {
  const queue = [];
  let seq = 0;
  let timer;

  function transmit() {
    net.send(seal([seq, ...queue[0]]), `${seq}`);
    timer = setTimeout(transmit, 150);
  }

  return {
    onMessage(message) {
      if (queue.push(message) === 1) transmit();
    },
    onPacket(packet) {
      if (!isIntact(packet) || packet[1] !== seq) return;
      clearTimeout(timer);
      queue.shift();
      seq = seq + 1;
      if (queue.length > 0) transmit();
    },
  };
}

export function receiver(net) {
  let expected = 0;

  return {
    onPacket(packet) {
      if (!isIntact(packet)) return;
      if (packet[1] !== expected) return;
      net.send(seal([packet[1]]), `ack ${packet[1]}`);
      net.deliver(packet.slice(2));
      expected = expected + 1;
    },
  };
}
