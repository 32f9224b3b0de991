import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";

const PROGRAM = "redis-server";

export const hasRedis = () => spawnSync(PROGRAM, ["--version"]).status === 0;

/** A real `redis-server` of its own, on a free loopback port. It keeps nothing on disk unless told to SAVE. */
export async function startRedis({ password = "", isClusterNode = false } = {}) {
  const port = await freePort();
  const dir = mkdtempSync(join(tmpdir(), "plumbline-redis-"));
  const url = `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`;
  const busPort = await freePort();
  const clustering = isClusterNode && { "cluster-enabled": "yes", "cluster-port": busPort };
  const settings = { port, bind: "127.0.0.1", dir, save: "", requirepass: password, ...clustering };
  let server: ChildProcess;

  const start = () =>
    new Promise<void>((resolve, reject) => {
      let output = "";
      server = spawn(
        PROGRAM,
        Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
      );
      server.on("error", reject).on("exit", () => reject(new Error(`redis-server ended:\n${output}`)));
      server.stdout?.on("data", (text) => {
        output += text;
        if (output.includes("Ready to accept connections")) resolve();
      });
    });
  const kill = async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
  };
  await start();

  return {
    url,
    port,
    busPort,
    start,
    kill,
    async call(command: string, ...args: (string | number)[]): Promise<any> {
      const client = new Redis(url);
      return await client.call(command, ...args).finally(() => client.disconnect());
    },
    /** A list that grows by every command from now on. */
    async monitor() {
      const commands: string[] = [];
      const client = new Redis(url, { monitor: true, retryStrategy: () => null });
      await once(
        client.on("monitor", (_time, args) => commands.push(args.join(" "))),
        "monitoring",
      );
      return commands;
    },
    async close() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}

/** A real Redis Cluster of three masters on loopback. It stands in for one server, whose `url` is the first node's. */
export async function startRedisCluster({ password = "" } = {}) {
  const first = await startRedis({ password, isClusterNode: true });
  const nodes = [first, ...(await Promise.all([1, 2].map(() => startRedis({ password, isClusterNode: true }))))];
  for (const [at, node] of nodes.entries()) {
    await node.call("cluster", "addslotsrange", at * 5462, Math.min(at * 5462 + 5461, 16383));
    await node.call("cluster", "meet", "127.0.0.1", first.port, first.busPort);
  }
  for (const node of nodes) while (!(await node.call("cluster", "info")).includes("cluster_state:ok")) await sleep(50);
  const onAll = (method: "start" | "kill" | "close") => async () => {
    await Promise.all(nodes.map((node) => node[method]()));
  };
  return {
    ...first,
    start: onAll("start"),
    kill: onAll("kill"),
    close: onAll("close"),
    call: async (command: string, ...args: (string | number)[]): Promise<any> =>
      (await Promise.all(nodes.map((node) => node.call(command, ...args)))).flat(),
  };
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
