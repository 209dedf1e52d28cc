// Selective Repeat, with a checksum and 16-bit sequence numbers.

const WINDOW = 8;
const TIMEOUT = 150;

function sum(bytes) {
  return bytes.reduce((total, byte) => total + byte, 0) & 255;
}

function seal(seq, body) {
  const packet = [seq >> 8, seq & 255, ...body];
  return [sum(packet), ...packet];
}

function unseal(packet) {
  if (sum(packet.slice(1)) !== packet[0]) return undefined;
  return { seq: 256 * packet[1] + packet[2], body: packet.slice(3) };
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
      if (!ack) return;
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
      if (!data) return;
      net.send(seal(data.seq, []), `ack ${data.seq}`);
      if (data.seq >= expected) held.set(data.seq, data.body);
      for (; held.has(expected); expected++) {
        net.deliver(held.get(expected));
        held.delete(expected);
      }
    },
  };
}
