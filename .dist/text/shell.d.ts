/** Text as one word of a command that a user may paste into a POSIX shell. */
export declare function shellWord(text: string): string;
