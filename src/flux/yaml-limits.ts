/** How deep lists and maps can nest in any YAML that a user brings. */
export const MAX_YAML_DEPTH = 100;

export const TOO_DEEP = `it is nested more than ${MAX_YAML_DEPTH} levels deep`;
