import process from "node:process";

let previous = Promise.resolve();

/** Runs a command in this process, which saves starting Deno and DuckDB. Commands take turns, since they share stdout. */
export function runInProcess(args) {
  return previous = previous.then(() => run(args), () => run(args));
}

async function run(args) {
  const { main } = await import("../src/cli/main.ts");
  const { format } = await import("node:util");
  const [out, err] = [[], []];
  let code = 0;
  const write = (to) => (data) => (to.push(typeof data === "string" ? data : data.slice()), data.length);
  using stack = new DisposableStack();
  const replace = (object, name, descriptor) => {
    const before = Object.getOwnPropertyDescriptor(object, name);
    Object.defineProperty(object, name, { configurable: true, ...descriptor });
    stack.defer(() => before ? Object.defineProperty(object, name, before) : delete object[name]);
  };
  // The real exit code belongs to the whole test run.
  replace(globalThis, "Deno", { value: Object.create(Deno) });
  replace(Deno, "exitCode", { get: () => code, set: (value) => code = value });
  replace(Deno.permissions, "revokeSync", { value: () => {} });
  replace(Deno.stdin, "read", { value: () => Promise.resolve(null) });
  for (const stream of [Deno.stdin, Deno.stdout, Deno.stderr]) replace(stream, "isTerminal", { value: () => false });
  replace(Deno.stdout, "writeSync", { value: write(out) });
  replace(process.stdout, "write", { value: write(out) });
  replace(process.stderr, "write", { value: write(err) });
  replace(console, "error", { value: (...parts) => err.push(`${format(...parts)}\n`) });
  // Most imports of a test are followed by no metric, and a query brings the cache up to date as well.
  await main(args, { refreshesCache: false });
  return { code, stdout: await new Blob(out).text(), stderr: await new Blob(err).text() };
}
