import type { Stager } from "../store/append.js";
import * as expressions from "./mapping.js";
export declare function stageTable(paths: string[], mapping: expressions.TableMapping, note: (message: string) => void): Stager;
