/** Guard tests for confined commands. Each hog is bounded, so that it does no harm even if its limit fails. */
import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { findProgram } from "../../src/harness/commands.ts";
import { prepareSandbox } from "../../src/harness/room/confinement.ts";
import { canUseKvm } from "../../src/harness/room/vm/machine.ts";
import { metacog, scratch, spawnMetacog } from "../support.ts";
import { KERNEL, playAgents, playCoding, processesWith, testIn, writeCodingTask } from "./room_support.ts";

const BOTH = ["bubblewrap", "vm"];
const LIMITS = { seconds: 600, memory_mb: 64, processes: 24, output_characters: 1000 };

async function shell(temp, { confinement, kernel }, options) {
  Deno.mkdirSync(temp.path("room"));
  const sandbox = await prepareSandbox(temp.path("tools"), confinement, { kernel, ...options });
  return (script, { limits, ...more } = {}) =>
    sandbox.run({ room: temp.path("room"), words: ["bash", "-c", script], limits: { ...LIMITS, ...limits }, ...more });
}

async function until(isTrue, what) {
  for (const deadline = Date.now() + 600_000; !isTrue(); await new Promise((wake) => setTimeout(wake, 20))) {
    assert.ok(Date.now() < deadline, what);
  }
}

testIn(
  BOTH,
  "a command sees its room, the system's programs and its mounts, and nothing else",
  async (temp, options) => {
    const [secret, mounted] = [temp.write("secret.txt", "text"), temp.write("mounted/data.txt", "text")];
    // As when a project lies under /usr/src.
    const [hiddenFile, hiddenFolder] = ["/usr/bin/tac", "/usr/share/doc"];
    const run = await shell(temp, options, { mounts: [temp.path("mounted")], secrets: [hiddenFile, hiddenFolder] });
    using server = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const attempts = {
      write_room: "echo x >made",
      read_mount: `cat ${mounted}`,
      write_tmp: "echo x >/tmp/x",
      write_mount: `echo x >${mounted}`,
      remount: `mount -o remount,rw,bind ${temp.path("mounted")}`,
      read_outside: `cat ${secret}`,
      read_by_link: `ln -s ${secret} link; cat link`,
      read_by_proc: `cat /proc/1/root${secret}`,
      read_hidden_file: `test -s ${hiddenFile} || test -s /bin/tac`,
      read_hidden_folder: `ls ${hiddenFolder} | grep .`,
      see_home: `ls ${homedir()}`,
      see_passwords: "ls /etc/shadow",
      see_control: "ls /metacog/live",
      write_top: "mkdir /made",
      connect: `echo >/dev/tcp/127.0.0.1/${server.addr.port}`,
    };
    const script = Object.entries(attempts).map(([name, attempt]) => `(${attempt}) >/dev/null 2>&1 && echo ${name}`);
    assert.deepEqual((await run(script.join("\n"))).stdout.trim().split("\n"), [
      "write_room",
      "read_mount",
      "write_tmp",
    ]);
    assert.deepEqual([Deno.readTextFileSync(temp.path("room/made")), Deno.readTextFileSync(mounted)], ["x\n", "text"]);
    if (options.confinement === "vm") return;
    assert.equal((await run(attempts.connect, { hasNetwork: true })).exit_code, 0);
  },
);

testIn(BOTH, "a command's input, variables, output and exit code pass unchanged", async (temp, options) => {
  const run = await shell(temp, options);
  const text = "it's \"$(id)\" `id` \\n é\n\t'";
  const script = 'cat; printf %s "$TEXT" >/dev/stderr; compgen -e | xargs; seq 100000 | tail -n 50000; exit 42';
  const { stdout, ...rest } = await run(script, { input: text, env: { TEXT: text } });
  assert.deepEqual(rest, { stderr: text, exit_code: 42, exceeded: null });
  const names = "DENO_NO_UPDATE_CHECK GOFLAGS HOME LANG PATH PWD PYTHONDONTWRITEBYTECODE SHLVL TEXT";
  assert.equal(stdout, `${text}${names}\n${Array.from({ length: 50000 }, (_, n) => `${n + 50001}\n`).join("")}`);
});

testIn(
  BOTH,
  "a command that passes a limit is ended with all that it started, and the next one runs",
  async (temp, options) => {
    const run = await shell(temp, options);
    const mark = `860.${Math.floor(Math.random() * 1e9)}`;
    const hogs = [
      ["time", `setsid sleep ${mark} & trap '' TERM; sleep ${mark}`, { seconds: 0.5 }],
      ["memory", `{ head -c 256M /dev/zero; sleep ${mark}; } | tail`],
      ["memory", `head -c 256M /dev/zero >/tmp/file; sleep ${mark}`],
      ["processes", `fork() { if (($1)); then fork $(($1 - 1)) & fork $(($1 - 1)) & fi; sleep ${mark}; }; fork 6`],
      ["output", `head -c 100M /dev/zero; sleep ${mark}`],
    ];
    for (const [limit, script, limits] of hogs) {
      const { exceeded, exit_code } = await run(script, { limits });
      assert.deepEqual(
        [exceeded, exit_code, processesWith(mark), processesWith(temp.dir)],
        [limit, null, [], []],
        script,
      );
    }
    const modest = await run(`setsid sleep ${mark} & head -c 16M /dev/zero | tail | wc -c`);
    assert.deepEqual([modest.stdout, modest.exceeded, processesWith(mark)], ["16777216\n", null, []]);
  },
);

// The command line has fewer of Deno's permissions than the tests have.
testIn(["bubblewrap"], "the limits on memory and processes hold on the command line too", async (temp) => {
  const work = {
    a: "head -c 16M /dev/zero >/tmp/file",
    b: "{ head -c 256M /dev/zero; sleep 9; } | tail >/dev/null",
    c: "head -c 256M /dev/zero >/tmp/file; sleep 9",
    d: "for i in $(seq 48); do sleep 9 & done; wait",
  };
  for (const [id, script] of Object.entries(work)) {
    const command_limits = { memory_mb: 64, processes: 24 };
    writeCodingTask(temp, { id, prompt: `${script}; echo 'echo 5' >src/five.sh`, command_limits });
  }
  const { stdout } = await metacog([
    ...["run", temp.path("tasks"), "--out", temp.path("out"), "--store", temp.store, "--format", "json"],
    ...["--agent", "sh", "--model", "m", "--confinement", "bubblewrap"],
  ]);
  assert.deepEqual(JSON.parse(stdout).map(({ outcome }) => outcome === "success"), [true, false, false, false]);
});

testIn(
  ["bubblewrap"],
  "a limit ends the call and not the run, and long output keeps both ends",
  async (temp, options) => {
    const command_limits = { seconds: 1, output_characters: 100 };
    const replies = ["TOOL exec echo begun; sleep 60", "TOOL exec seq 1000", 'TOOL edit src/five.sh "4" "5"', "DONE"];
    const { five } = await playCoding(temp, { five: [{ command_limits }, replies] }, options);
    const [slow, long] = five.results;
    assert.deepEqual([slow.findings[0].text, slow.note], [
      "begun",
      "The command ran for more than 1 s, and was ended.",
    ]);
    // seq 1000 prints 3893 characters, of which the last is a line end.
    assert.match(long.findings[0].text, /^1\n2\n.*\[3792 characters are left out\].*\n999\n1000$/s);
    assert.equal(five.outcome, "success");
  },
);

testIn(BOTH, "a killed campaign leaves no process, and resumes", async (temp, { confinement }) => {
  writeCodingTask(temp, { budget: { seconds: 1000 } });
  const agent = `touch begun; while [ -e ${temp.path("flags/wait")} ]; do sleep 0.1; done; echo 'echo 5' >src/five.sh`;
  const flag = temp.write("flags/wait", "");
  const args = [
    ...["run", temp.path("tasks"), "--out", temp.path("out"), "--store", temp.store, "--mount", temp.path("flags")],
    ...[
      "--agent",
      agent,
      "--model",
      "m",
      "--confinement",
      confinement,
      ...confinement === "vm" ? ["--kernel", KERNEL] : [],
    ],
  ];
  const child = spawnMetacog(args);
  const copies = temp.path("out/.tools/scratch");
  await until(
    () => existsSync(copies) && readdirSync(copies).some((name) => existsSync(`${copies}/${name}/begun`)),
    "it starts",
  );
  // A bubblewrap's command line names the copy that it works in, and QEMU is its child.
  const started = processesWith(copies).flatMap(descendants);
  const programs = started.map((id) => existsSync(`/proc/${id}/comm`) && Deno.readTextFileSync(`/proc/${id}/comm`));
  assert.ok(programs.includes(confinement === "vm" ? "qemu-system-x86\n" : "sh\n"), programs.join());
  child.kill("SIGKILL");
  await child.output();
  await until(() => !processesWith("").some((id) => started.includes(id) && isAlive(id)), "all of it ends");
  Deno.removeSync(flag);
  const { code, stderr } = await metacog(args);
  assert.equal(code, 0, stderr);
  assert.match(Deno.readTextFileSync(temp.path("out/runs/five/1/journal.jsonl")), /"kind":"resume"/);
});

function statusOf(id) {
  try {
    return Deno.readTextFileSync(`/proc/${id}/status`);
  } catch {
    return "";
  }
}

const isAlive = (id) => /^State:\s+[^Z\s]/m.test(statusOf(id));
const descendants = (
  id,
) => [id, ...processesWith("").filter((one) => statusOf(one).includes(`PPid:\t${id}\n`)).flatMap(descendants)];

testIn(["vm"], "a guest that panics pauses its run, and the campaign goes on", async (temp, options) => {
  // A command has no way to ask for a panic, so this guest's kernel is told to panic when memory runs out.
  const wrapper = `#!/bin/bash\nexec ${
    findProgram("qemu-system-x86_64")
  } "\${@/#root=/sysctl.vm.panic_on_oom=2 root=}"`;
  Deno.chmodSync(temp.write("bin/qemu-system-x86_64", wrapper), 0o755);
  writeCodingTask(temp, { id: "a", prompt: "head -c 256M /dev/zero | tail", command_limits: { memory_mb: 32 } });
  writeCodingTask(temp, { id: "b", prompt: "echo 'echo 5' >src/five.sh" });
  const { stdout, stderr } = await metacog([
    ...["run", temp.path("tasks"), "--out", temp.path("out"), "--store", temp.store, "--format", "json"],
    ...["--agent", "sh", "--model", "m", "--confinement", "vm", "--kernel", options.kernel],
  ], { env: { PATH: `${temp.path("bin")}:${Deno.env.get("PATH")}` } });
  assert.match(stderr, /a #1: paused, host_error .*Kernel panic/);
  assert.deepEqual(JSON.parse(stdout).map(({ outcome }) => outcome), [null, "success"]);
});

testIn(["vm"], "a file that is no kernel is an error, and never a weaker room", async (temp) => {
  const options = { confinement: "vm", kernel: temp.write("kernel", "no kernel") };
  await assert.rejects(playAgents(temp, { five: [{}, "true"] }, options), {
    name: "InputError",
    message: /vm is not usable/,
  });
});

Deno.test("a virtual machine is refused, with the remedy, without a kernel or QEMU, or with the network", async () => {
  using temp = scratch();
  await assert.rejects(prepareSandbox(temp.dir, "vm"), { message: /needs --kernel FILE/, advice: /build_kernel.sh/ });
  await assert.rejects(prepareSandbox(temp.dir, "vm", { kernel: temp.path("absent") }), /no such kernel/);
  const args = [
    ...["run", writeCodingTask(temp), "--out", temp.path("out"), "--store", temp.store, "--agent", "true"],
    ...["--model", "m", "--confinement", "vm", "--kernel", temp.write("kernel", "")],
  ];
  const [noQemu, network] = [await metacog(args, { env: { PATH: temp.dir } }), await metacog([...args, "--network"])];
  assert.deepEqual([noQemu.code, network.code, readdirSync(temp.path("out/runs"))], [2, 2, []]);
  assert.match(noQemu.stderr, /apt-get install qemu-system-x86/);
  assert.match(network.stderr, /the machine has no network device/);
});

Deno.test("KVM needs both its device and the processor's help", () => {
  using temp = scratch();
  const usable = (flags, device) => canUseKvm(temp.write("cpuinfo", `flags\t\t: fpu ${flags} sse2\n`), device);
  const device = temp.write("kvm", "");
  assert.deepEqual(
    [
      usable("vmx", device),
      usable("svm", device),
      usable("hypervisor svm_lock", device),
      usable("vmx", temp.path("no")),
    ],
    [true, true, false, false],
  );
});
