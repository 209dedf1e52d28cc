// A leader election in the manner of Raft's, on bare sockets. It has one planted bug, which
// find-bug.js finds by trying seeds.

/** @import { Socket } from "taut-sim" */

/**
 * @typedef {object} Disk What a member remembers through a crash.
 * @property {number} term
 * @property {string | undefined} [votedFor]
 */

const heartbeatMs = 50;

/**
 * Runs one life of a member.
 *
 * @param {Socket} socket
 * @param {object} options
 * @param {string[]} options.others The other members' names.
 * @param {Disk} options.disk
 * @param {boolean} options.fixed Whether to mend the bug.
 * @param {(term: number) => void} options.onElected
 */
export function runMember(socket, { others, disk, fixed, onElected }) {
  // The bug: unless it is fixed, a vote is kept in memory only, and a crash forgets it.
  /** @type {Pick<Disk, "votedFor">} */
  const ballot = fixed ? disk : {};
  /** @type {"follower" | "candidate" | "leader"} */
  let role = "follower";
  let votes = new Set();
  let cancelTimer = () => {};

  /** @type {(to: string, type: string) => void} */
  const send = (to, type) => socket.send(to, `${type} ${disk.term}`);

  function awaitLeader() {
    cancelTimer();
    cancelTimer = socket.setTimeout(stand, 150 + 150 * socket.random());
  }

  function stand() {
    disk.term++;
    role = "candidate";
    ballot.votedFor = socket.name;
    votes = new Set([socket.name]);
    for (const other of others) send(other, "ask");
    awaitLeader();
  }

  function lead() {
    for (const other of others) send(other, "beat");
    cancelTimer();
    cancelTimer = socket.setTimeout(lead, heartbeatMs);
  }

  /** @param {string} voter */
  function count(voter) {
    votes.add(voter);
    if (2 * votes.size > others.length + 1) {
      role = "leader";
      socket.note(`leader of term ${disk.term}`);
      onElected(disk.term);
      lead();
    }
  }

  socket.onMessage((from, { payload }) => {
    const [type, termText] = new TextDecoder().decode(payload).split(" ");
    const term = Number(termText);
    if (term < disk.term) return;
    if (term > disk.term) {
      disk.term = term;
      ballot.votedFor = undefined;
      role = "follower";
      awaitLeader();
    }
    if (type === "ask" && (ballot.votedFor ?? from.name) === from.name) {
      ballot.votedFor = from.name;
      send(from.name, "vote");
      awaitLeader();
    } else if (type === "vote" && role === "candidate") {
      count(from.name);
    } else if (type === "beat") {
      role = "follower";
      awaitLeader();
    }
  });
  awaitLeader();
}
