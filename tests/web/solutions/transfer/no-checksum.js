// Wrong: Selective Repeat that believes every packet.

const WINDOW = 8;
const TIMEOUT = 150;

function seal(seq, body) {
  return [seq, ...body];
}

function unseal(packet) {
  return { seq: packet[0], body: packet.slice(1) };
}

export function sender(net) {
  const messages = [];
  const timers = new Map();
  let base = 0;
  let next = 0;

  function transmit(seq) {
    net.send(seal(seq, messages[seq]), `${seq}`);
    const timer = setTimeout(() => transmit(seq), TIMEOUT);
    timers.set(seq, timer);
  }

  function fillWindow() {
    while (next < messages.length && next < base + WINDOW) transmit(next++);
  }

  return {
    onMessage(message) {
      messages.push(message);
      fillWindow();
    },
    onPacket(packet) {
      const ack = unseal(packet);
      clearTimeout(timers.get(ack.seq));
      timers.delete(ack.seq);
      while (base < next && !timers.has(base)) base++;
      fillWindow();
    },
  };
}

export function receiver(net) {
  const held = new Map();
  let expected = 0;

  return {
    onPacket(packet) {
      const data = unseal(packet);
      net.send(seal(data.seq, []), `ack ${data.seq}`);
      if (data.seq >= expected) held.set(data.seq, data.body);
      for (; held.has(expected); expected++) {
        net.deliver(held.get(expected));
        held.delete(expected);
      }
    },
  };
}
