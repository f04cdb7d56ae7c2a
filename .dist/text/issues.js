import { InputError, shown } from "../errors.js";
/** Parses a value with a zod schema, or throws an `InputError` that says where, which field, and what was found. */
export function parseWith(schema, value, where, advice) {
    const parsed = schema.safeParse(value);
    if (parsed.success)
        return parsed.data;
    throw new InputError(`${where}: ${describeIssue(parsed.error.issues[0], value)}`, advice);
}
/** One zod issue as a sentence about a field of `root`. */
export function describeIssue(issue, root) {
    if (issue.code === "unrecognized_keys")
        return `unknown field ${shown(fieldName([...issue.path, issue.keys[0]]))}`;
    const field = fieldName(issue.path) || "the value";
    const found = issue.path.reduce((inner, key) => inner?.[key], root);
    if (found === undefined)
        return `${field} is missing`;
    if (issue.code === "too_big" && (typeof found === "string" || Array.isArray(found))) {
        const unit = typeof found === "string" ? "characters" : "entries";
        return `${field} may have at most ${issue.maximum} ${unit}, found ${found.length}`;
    }
    return `${field} ${expectation(issue)}, found ${shown(found)}`;
}
function fieldName(path) {
    return path.map((key) => (typeof key === "number" ? `[${key}]` : `.${String(key)}`)).join("").replace(/^\./, "");
}
const TYPE_NAMES = {
    string: "text",
    number: "a finite number",
    int: "a whole number",
    boolean: "true or false",
    array: "a list",
    object: "an object",
    record: "an object",
};
function expectation(issue) {
    switch (issue.code) {
        case "invalid_type":
            return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
        case "invalid_value":
            return `must be one of ${issue.values.join(", ")}`;
        case "too_big":
            return `must be ${issue.inclusive ? "at most" : "below"} ${issue.maximum}`;
        case "too_small":
            if (issue.origin === "string" || issue.origin === "array") {
                return issue.minimum === 1 ? "must not be empty" : `must have a length of at least ${issue.minimum}`;
            }
            return `must be ${issue.inclusive ? "at least" : "above"} ${issue.minimum}`;
        case "invalid_union":
            return "options" in issue && issue.options ? `must be one of ${issue.options.join(", ")}` : "has the wrong form";
        case "invalid_format":
            if (issue.format === "datetime")
                return "must be a time with its zone, such as 2026-03-01T12:00:00Z";
    }
    return issue.message.startsWith("must") ? issue.message : `is invalid (${issue.message})`;
}
