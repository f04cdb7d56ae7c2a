import type { Outcome } from "../events/schema.js";
import type { Stager } from "../store/append.js";
import { type Attachment } from "../store/known_ids.js";
import { type OutcomeMapping } from "./mapping.js";
export interface LateOutcomeMapping extends OutcomeMapping, Pick<Attachment, "match" | "where"> {
    id: string[];
    outcome: string;
    /** The column that holds each outcome's `outcome_cycle`. */
    outcomeCycle?: string;
    outcomePath?: NonNullable<Outcome["outcome_path"]>;
}
export declare function stageOutcomes(paths: string[], mapping: LateOutcomeMapping, note: (message: string) => void): Stager;
