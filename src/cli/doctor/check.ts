export interface Check {
  name: string;
  /** A warning means that something is left out, and a problem that something does not work. */
  state: "ok" | "warning" | "problem";
  found: string;
  fix?: string;
}

export const ok = (name: string, found: string): Check => ({ name, state: "ok", found });
export const warning = (name: string, found: string, fix: string): Check => ({ name, state: "warning", found, fix });
export const problem = (name: string, found: string, fix: string): Check => ({ name, state: "problem", found, fix });
