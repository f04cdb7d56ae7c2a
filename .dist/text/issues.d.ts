import type { z } from "zod";
/** Parses a value with a zod schema, or throws an `InputError` that says where, which field, and what was found. */
export declare function parseWith<Schema extends z.ZodType>(schema: Schema, value: unknown, where: string, advice?: string): z.output<Schema>;
/** One zod issue as a sentence about a field of `root`. */
export declare function describeIssue(issue: z.core.$ZodIssue, root: unknown): string;
