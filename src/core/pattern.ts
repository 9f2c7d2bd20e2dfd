/** `text` as part of a regular expression that has no `u` flag. */
export const literally = (text: string): string => text.replace(/\W/g, "\\$&");
