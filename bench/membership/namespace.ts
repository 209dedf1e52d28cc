import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";

/** A network namespace with only a loopback. It and its processes end when this program does. */
export class Namespace {
  readonly #holder: ChildProcess;

  private constructor(holder: ChildProcess) {
    this.#holder = holder;
  }

  static async create(): Promise<Namespace> {
    const holder = spawn("unshare", ["--map-root-user", "--net", "sh", "-c", "echo; exec cat"], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    await Promise.race([once(holder.stdout, "data"), once(holder, "exit")]);
    if (holder.exitCode !== null) {
      throw new Error("cannot make a network namespace: run as root, or allow user namespaces");
    }
    const namespace = new Namespace(holder);
    await namespace.#run("ip", "link", "set", "lo", "up");
    await namespace.#run(
      "nft",
      `add table ip bench; add counter ip bench sent;
       add chain ip bench leaving { type filter hook output priority 0; counter name sent; };
       add chain ip bench arriving { type filter hook input priority 0; }`,
    );
    return namespace;
  }

  /** Drops this share of all packets as they arrive, so that no sender sees an error. */
  async lose(share: number): Promise<void> {
    if (share > 0) {
      const rule = `numgen random mod 1000 < ${Math.round(share * 1000)} drop`;
      await this.#run("nft", `add rule ip bench arriving ${rule}`);
    }
  }

  /** IP bytes, of every protocol. */
  async bytesSent(): Promise<number> {
    const listing = await this.#run("nft", "list counter ip bench sent");
    return Number(/bytes (\d+)/.exec(listing)?.[1]);
  }

  spawn(command: string[]): ChildProcess {
    const tied = ["setpriv", "--pdeathsig", "KILL", ...command];
    return spawn("nsenter", this.#enter(tied), { stdio: ["ignore", "pipe", "inherit"] });
  }

  close(): void {
    this.#holder.kill();
  }

  async #run(...command: string[]): Promise<string> {
    return (await promisify(execFile)("nsenter", this.#enter(command))).stdout;
  }

  #enter(command: string[]): string[] {
    return [
      `--target=${this.#holder.pid}`,
      "--user",
      "--net",
      "--preserve-credentials",
      ...command,
    ];
  }
}
