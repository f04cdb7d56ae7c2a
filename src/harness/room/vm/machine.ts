/**
 * A virtual machine for each confined process. QEMU runs inside bubblewrap and sees no more of the host than the
 * guest does, so a process that broke out of QEMU would find nothing new. `init.sh` is the guest's side.
 *
 * @module
 */
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../../errors.ts";
import { packageFile } from "../../../text/package_files.ts";
import { findProgram } from "../../commands.ts";
import { HostError } from "../../host_error.ts";
import { bubblewrap } from "../bubblewrap.ts";
import { asFirstProcess, type Job, type JobResult, OUTPUT_BYTES, STARTED, WATCH_MILLISECONDS } from "../job.ts";
import { askShell, type Launch, spawn } from "../process.ts";
import type { Confinement } from "../records.ts";
import { bubblewrapArgs, DENO, mountArgs, systemPaths, type View } from "../view.ts";
import init from "./init.sh" with { type: "text" };

type Process = Pick<Job, "view" | "words" | "env">;
type Size = Pick<Job["limits"], "memory_mb" | "processes">;

const QEMU = "qemu-system-x86_64";
const LIVE = "/metacog/live";
const TOOLS_SIZE: Size = { memory_mb: 768, processes: 64 };
const KERNEL_MB = 128;
const BOOT_SECONDS = 120;
const KERNEL_ARGS = [
  "root=root rootfstype=9p rootflags=trans=virtio,version=9p2000.L,msize=262144,cache=loose ro init=/metacog/init",
  "console=ttyS0 quiet panic=-1 reboot=t random.trust_cpu=on fb_tunnels=none",
  // On a busy host the kernel's test of its timer misses its ticks, and panics.
  "no_timer_check",
].join(" ");

export class Machines {
  readonly #qemu: string;
  readonly #kernel: string;
  /** What the last probe saw from inside. */
  guest: Confinement["guest"];

  /** @param folder Absolute. It holds what each machine shares with the host. */
  constructor(private readonly folder: string, kernel: string | undefined, private readonly hidden: string[]) {
    const build = `This prints the path of one, and builds it the first time: bash ${
      packageFile("src/harness/room/vm/build_kernel.sh")
    }`;
    if (Deno.build.target !== "x86_64-unknown-linux-gnu") throw new InputError("vm needs Linux on x86-64");
    if (kernel === undefined) throw new InputError("--confinement vm needs --kernel FILE", build);
    if (!statSync(kernel, { throwIfNoEntry: false })?.isFile()) {
      throw new InputError(`${kernel}: no such kernel`, build);
    }
    const qemu = findProgram(QEMU);
    if (!qemu || !findProgram("bwrap")) {
      const advice = "On Debian or Ubuntu: apt-get install qemu-system-x86 bubblewrap";
      throw new InputError(`--confinement vm needs ${qemu ? "bwrap" : QEMU} on the PATH`, advice);
    }
    [this.#qemu, this.#kernel] = [qemu, resolve(kernel)];
    Deno.writeTextFileSync(join(folder, "init"), init, { mode: 0o755 });
  }

  /** A machine whose stdin and stdout are those of the process in it. */
  serving(process: Process): Launch {
    const control = Deno.makeTempDirSync({ dir: this.folder });
    const onEnd = (): string => {
      if (existsSync(join(control, "facts"))) this.guest = guestOf(textOf(control, "facts"));
      const complaint = textOf(control, "stderr") || troubleOf(control);
      Deno.removeSync(control, { recursive: true });
      return complaint;
    };
    return { ...this.#launch(control, this.guest ? "serve" : "probe", process, TOOLS_SIZE), onEnd };
  }

  async run({ view, words, env, input = "", limits, signal }: Job): Promise<JobResult> {
    const control = Deno.makeTempDirSync({ dir: this.folder });
    try {
      Deno.writeTextFileSync(join(control, "stdin"), input);
      const child = spawn(this.#launch(control, "job", { view, words: asFirstProcess(words), env }, limits));
      const sizeOf = (name: string): number => statSync(join(control, name), { throwIfNoEntry: false })?.size ?? 0;
      let exceeded: JobResult["exceeded"] = null;
      let [deadline, hasStarted] = [performance.now() + BOOT_SECONDS * 1000, false];
      const watch = setInterval(() => {
        // Booting is not the command's time.
        if (!hasStarted && sizeOf("stdout")) [deadline, hasStarted] = [performance.now() + limits.seconds * 1000, true];
        if (performance.now() > deadline || signal?.aborted) exceeded ??= "time";
        if (sizeOf("stdout") + sizeOf("stderr") > OUTPUT_BYTES) exceeded ??= "output";
        if (exceeded) child.kill("SIGKILL");
      }, WATCH_MILLISECONDS);
      const ended = child.status.finally(() => clearInterval(watch));
      // QEMU holds its stdout until it has gone, so nothing changes the room after this.
      const [{ stderr: complaint }] = await Promise.all([child.output(), ended]);
      await child.stdin.close();
      const [stdout, stderr, status] = ["stdout", "stderr", "status"].map((name) => textOf(control, name));
      if (!stdout!.startsWith(STARTED) || !(status || exceeded)) {
        const why = troubleOf(control) || new TextDecoder().decode(complaint).trim() || stderr || "it gave no reason";
        throw new HostError(`the virtual machine failed: ${why}`);
      }
      // The kernel's counts: memory.events, and last pids.events.
      const events = textOf(control, "events");
      if (/^oom_kill [1-9]/m.test(events)) exceeded ??= "memory";
      if (/max [1-9]\d*\n$/.test(events)) exceeded ??= "processes";
      const exit_code = exceeded ? null : Number(status);
      return { stdout: stdout!.slice(STARTED.length), stderr: stderr!, exit_code, exceeded };
    } finally {
      Deno.removeSync(control, { recursive: true });
    }
  }

  #launch(control: string, mode: "job" | "serve" | "probe", { view, words, env }: Process, size: Size): Launch {
    // Deno does not change, so it stays in the cached root. The other mounts reach the guest through one live folder.
    const outer = view.mounts.map((mount, index) => mount === DENO ? mount : { ...mount, target: `${LIVE}/${index}` });
    const inner = view.mounts.map((mount, index) => ({ ...mount, source: outer[index]!.target }));
    const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
    const command = ["env", "-i", ...variables, "/metacog/bwrap", ...bubblewrapArgs({ ...view, mounts: inner }, words)];
    const quoted = command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
    const settings = `mode=${mode} memory_mb=${size.memory_mb} processes=${size.processes}`;
    Deno.writeTextFileSync(join(control, "command.sh"), `${settings}\nset -- ${quoted}\n`);

    const forGuest: View = {
      shared: [...new Set([...systemPaths(), ...view.shared])],
      hidden: this.hidden,
      mounts: [
        { source: join(this.folder, "init"), target: "/metacog/init" },
        { source: bubblewrap(), target: "/metacog/bwrap" },
        { source: control, target: `${LIVE}/control`, isWritable: true },
        ...outer,
      ],
    };
    const forQemu: View = {
      shared: [...systemPaths(), this.#qemu],
      hidden: this.hidden,
      mounts: [{ source: this.#kernel, target: "/kernel" }],
    };
    const share = (tag: string, options: string): string[] => [
      ...["-fsdev", `local,id=${tag},security_model=none,multidevs=remap,${options}`],
      ...["-device", `virtio-9p-device,fsdev=${tag},mount_tag=${tag}`],
    ];
    const hasKvm = canUseKvm();
    const qemu = [
      ...[this.#qemu, ...hasKvm ? ["-accel", "kvm"] : [], "-accel", "tcg"],
      ...["-M", "microvm,acpi=off,rtc=on", "-cpu", "max", "-m", `${size.memory_mb + KERNEL_MB}`],
      ...["-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot", "-sandbox", "on"],
      ...["-kernel", "/kernel", "-append", KERNEL_ARGS, "-serial", `file:/guest${LIVE}/control/console`],
      ...share("root", "path=/guest,readonly=on"),
      ...share("live", `path=/guest${LIVE}`),
      ...mode === "job" ? [] : ["-chardev", "stdio,id=io,signal=off", "-device", "virtio-serial-device"],
      ...mode === "job" ? [] : ["-device", "virtserialport,chardev=io,nr=1"],
    ];
    const args = bubblewrapArgs(forQemu, qemu, [
      ...mountArgs(forGuest, "/guest"),
      ...["proc", "sys", "dev", "tmp"].flatMap((name) => ["--dir", `/guest/${name}`]),
      // The guest's root user must own the room's files.
      ...["--unshare-user", "--uid", "0", "--gid", "0"],
      ...hasKvm ? ["--dev-bind", "/dev/kvm", "/dev/kvm"] : [],
    ]);
    return { program: bubblewrap(), args, cwd: "/", env: {} };
  }
}

/** Some cloud hosts offer a `/dev/kvm` without the processor's help (vmx or svm), and an ordinary kernel hangs on it. */
export function canUseKvm(cpuinfo: string = "/proc/cpuinfo", device: string = "/dev/kvm"): boolean {
  return askShell('grep -qwE "vmx|svm" "$1" && test -r "$2" && test -w "$2"', cpuinfo, device).success;
}

function textOf(control: string, name: string): string {
  return existsSync(join(control, name)) ? Deno.readTextFileSync(join(control, name)) : "";
}

/** Why a guest ended before its command did. */
function troubleOf(control: string): string {
  if (textOf(control, "status")) return "";
  const lines = textOf(control, "console").split(/\r?\n/).filter(Boolean);
  const panic = lines.findIndex((line) => line.includes("Kernel panic"));
  // If init gave up, the line before the panic says why.
  return (lines[panic]?.includes("kill init") ? lines[panic - 1] : undefined) ?? lines[panic] ?? "";
}

/** @param facts Lines of `PATH:CONTENTS`, from the guest's /proc and /sys. */
function guestOf(facts: string): Confinement["guest"] {
  return {
    kernel: /osrelease:(.*)/.exec(facts)?.[1] ?? "unknown",
    accelerator: /clocksource:.*kvm-clock/.test(facts) ? "kvm" : "emulation",
    interfaces: [...facts.matchAll(/^\/sys\/class\/net\/([^/]+)/gm)].map(([, name]) => name!),
    has_landlock: /lsm:.*landlock/.test(facts),
    has_seccomp: /actions_avail:.*errno/.test(facts),
  };
}
