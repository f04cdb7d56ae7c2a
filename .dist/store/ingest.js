/**
 * Stores native events from JSON Lines.
 *
 * @module
 */
import { join } from "node:path";
import { InputError, shown } from "../errors.js";
import { EVENT_LIMITS } from "../events/limits.js";
import { parseEventLine } from "../events/lines.js";
import { displayName, readLineGroups } from "../text/files.js";
import { append } from "./append.js";
import { EventSpool } from "./event_spool.js";
/** Appends the events of JSON Lines files as one batch. `-` is stdin. */
export function ingestFiles(store, paths, options = {}) {
    async function* groups() {
        for (const path of paths) {
            const name = displayName(path);
            for await (const lines of readLineGroups(path, EVENT_LIMITS.lineBytes, options.onSkip))
                yield { name, lines };
        }
    }
    return ingestLines(store, groups(), { ...options, source: "ingest", inputs: paths });
}
/** Appends the events on these lines as one batch. */
export function ingestLines(store, groups, options) {
    const { onSkip, onProgress, isContinuation, contestedIds = new Set() } = options;
    return append(store, options, async (db, workDir) => {
        const spool = new EventSpool(db, join(workDir, "events"));
        // A position is a line number counted through all the files.
        const files = [];
        let position = 0;
        for await (const { name, lines } of groups) {
            if (lines.length === 0)
                continue;
            const last = files.at(-1);
            if (last?.name !== name || last.start + lines[0].number <= position)
                files.push({ name, start: position });
            const { start } = files.at(-1);
            for (const { text, number } of lines) {
                position = start + number;
                try {
                    const event = parseEventLine(text, `${name}:${number}`);
                    if (!contestedIds.has(event.episode_id))
                        spool.add(event, position);
                }
                catch (error) {
                    if (!(error instanceof InputError))
                        throw error;
                    if (!onSkip)
                        throw withWayOut(error);
                    onSkip(error.message);
                }
            }
            onProgress?.(`Read ${position - start} lines of ${name}`);
        }
        const describe = (at) => {
            const { name, start } = files.findLast(({ start }) => start < at);
            return `${name}:${at - start}`;
        };
        for (const { id, since } of onSkip ? await spool.dropContested() : []) {
            contestedIds.add(id);
            onSkip(`${describe(since)}: another episode has the id ${shown(id)}; its later events are skipped too`);
        }
        const advice = "Give each decision an id of its own, and send what comes later as an outcome or signal event.";
        return { ...await spool.finish(describe, advice), isContinuation };
    });
}
function withWayOut({ message, advice = "" }) {
    return new InputError(message, `${advice} --skip-invalid stores the other lines.`.trim());
}
