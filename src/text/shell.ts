/** Text as one word of a command that a user may paste into a POSIX shell. */
export function shellWord(text: string): string {
  if (/^[\w./=:@%+,-]+$/.test(text)) return text;
  // A condition with quoted text reads better between double quotes, where they are safe.
  return text.includes("'") && !/["$`\\!]/.test(text) ? `"${text}"` : `'${text.replaceAll("'", `'\\''`)}'`;
}
