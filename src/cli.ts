import { setInterval } from "node:timers";
import { main } from "./cli/main.ts";

// The installed command is a launcher, bin.cjs, which cannot pass on a SIGKILL.
const launcher = Number(Deno.env.get("METACOG_LAUNCHER"));
Deno.env.delete("METACOG_LAUNCHER");
if (launcher) setInterval(() => Deno.ppid === launcher || Deno.exit(137), 250).unref();

await main(Deno.args);
