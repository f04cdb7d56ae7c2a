/** The second thread of `checkLineGroups`. */
import { attemptLines, type LineGroup } from "./spool_lines.ts";

const port = self as unknown as MessagePort;
port.onmessage = ({ data }: MessageEvent<LineGroup>): void => port.postMessage(attemptLines(data));
