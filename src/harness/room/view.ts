/**
 * What a confined process sees of the host, and the arguments that tell bubblewrap so.
 *
 * @module
 */
import { existsSync, lstatSync, statSync } from "node:fs";
import { basename, delimiter, isAbsolute, join } from "node:path";
import { holds } from "../../text/paths.ts";

export interface Mount {
  source: string;
  target: string;
  isWritable?: boolean;
  /** The folder takes writes, which go to memory and never reach it. This needs bubblewrap 0.11. */
  isOverlay?: boolean;
}

/** Nothing else of the host is there. `/tmp` is empty and the working folder is `/room`. */
export interface View {
  /** Programs and data that appear read-only under their own paths. */
  shared: string[];
  /** Paths inside those that are covered up. */
  hidden: string[];
  /** The run's own folders, which may change while the process lives. */
  mounts: Mount[];
  hasNetwork?: boolean;
}

export const ROOM = "/room";
/** The Deno that runs metacog. It runs the file tools, and commands may use it. */
export const DENO: Mount = { source: Deno.execPath(), target: "/metacog/bin/deno" };

export const LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache"];
const PROGRAM_FOLDERS = ["/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"];
// The rest of /etc may hold the machine's secrets, which root could read even without capabilities.
const SETTINGS = /^(alternatives|ld\.so\..*|passwd|group|localtime|hosts|nsswitch\.conf|os-release|java.*|python3.*)$/;
const NETWORK_SETTINGS = ["resolv.conf", "services", "ssl/certs", "ssl/cert.pem", "ca-certificates", "pki/ca-trust"];

/** The system's programs, with the settings that they need. */
export function systemPaths(hasNetwork = false): string[] {
  const settings = [...Deno.readDirSync("/etc")].map(({ name }) => name).filter((name) => SETTINGS.test(name)).sort();
  const inEtc = [...settings, ...hasNetwork ? NETWORK_SETTINGS : []].map((name) => join("/etc", name));
  return ["/usr", "/bin", "/sbin", "/lib", "/lib64", ...inEtc].filter((path) => existsSync(path));
}

/** Where commands are looked for: the user's own PATH as far as `mounts` hold it, then the system's folders. */
export function searchPath(mounts: string[]): string {
  const own = (Deno.env.get("PATH") ?? "").split(delimiter).filter(isAbsolute).filter((path) =>
    mounts.some((top) => holds(top, path))
  );
  const inMounts = mounts.map((top) => basename(top) === "bin" ? top : join(top, "bin")).filter(existsSync);
  return [...new Set([...own, ...inMounts, ...PROGRAM_FOLDERS, "/metacog/bin"])].join(delimiter);
}

/** The whole of bubblewrap's arguments for a command. `more` are further mounts, or options. */
export function bubblewrapArgs(view: View, words: string[], more = ["--chdir", ROOM]): string[] {
  return [
    ...["--unshare-all", ...view.hasNetwork ? ["--share-net"] : [], "--die-with-parent", "--new-session"],
    ...["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ...[...mountArgs(view), ...more, "--remount-ro", "/", ...words],
  ];
}

/** The arguments that lay a view out under a folder. */
export function mountArgs({ shared, hidden, mounts }: View, top = "/"): string[] {
  const at = (path: string): string => join(top, path);
  return [
    ...shared.flatMap((
      path,
    ) => [...isLinkIntoUsr(path) ? ["--symlink", Deno.readLinkSync(path)] : ["--ro-bind-try", path], at(path)]),
    ...hidden.flatMap((path) => [...statSync(path).isDirectory() ? ["--tmpfs"] : ["--ro-bind", "/dev/null"], at(path)]),
    ...mounts.flatMap(({ source, target, isWritable, isOverlay }) =>
      isOverlay
        ? ["--overlay-src", source, "--tmp-overlay", at(target)]
        : [isWritable ? "--bind" : "--ro-bind", source, at(target)]
    ),
  ];
}

// As a mount, /lib would be a second way to what is hidden under /usr/lib.
function isLinkIntoUsr(path: string): boolean {
  return /^\/(s?bin|lib(64)?)$/.test(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}
