import type { Command } from "@commander-js/extra-typings";

export function register(_parent: Command): void {}
