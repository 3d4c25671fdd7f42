import { z } from "zod";
import type { Alone } from "../catalog/alone.ts";
import type { Network } from "../net/network.ts";
import type { Capabilities } from "./capabilities.ts";
import type { Source, Store } from "./source.ts";
import type { PageText, WebTools } from "./web/tools.ts";

/** What a resource is given in order to reach its thing. */
export interface Surroundings {
  key: string;
  network: Network;
  dataDir: string;
  /** A folder in the data folder that is this resource's alone. It may not exist yet. */
  cacheDir: string;
  alone: Alone;
  webTools: WebTools;
}

/** Who is attaching a resource, and what the operator allows them. */
interface Applicant {
  isAdmin: boolean;
  /** The tenant's own folders under XIXO_FILESYSTEM_ROOTS. */
  ownFolders: string[];
}

/** An attached resource, ready for use. Making one connects to nothing yet. */
export interface Connection extends Partial<Capabilities> {
  /** Throws `Unreachable` unless it works. May return something that a person should know all the same. */
  check(signal: AbortSignal): Promise<string | undefined>;
  source?: Source;
  /** Set when it may be written to. */
  store?: Store;
  /** Ends whatever it holds open between calls. */
  close?(): void;
  /** Throws a `Refusal` that says why a page cannot be read. */
  readPage?(url: string, signal: AbortSignal): Promise<PageText & { url: string }>;
}

/** One declaration gives a type its validation, its form and its docs. */
export interface ResourceType<Settings = Record<string, unknown>, C extends Connection = Connection> {
  type: string;
  summary: string;
  settings: z.ZodObject & z.ZodType<Settings>;
  /** Refuses settings that this caller may not attach, beyond the check of each `address`. Returns those to keep. */
  admit?(settings: Settings, applicant: Applicant): Promise<Settings>;
  connect(settings: Settings, surroundings: Surroundings): C;
}

export const resourceType = <Settings, C extends Connection>(declared: ResourceType<Settings, C>) => declared;

/** A setting that is encrypted at rest, and never shown again. */
export const secret = (description: string) => z.string().trim().min(1).meta({ description, secret: true });

/** A setting that says where the secrets are sent. It passes the address check, and changing it drops the secrets. */
export const address = (description: string, protocol = /^https?$/) =>
  z
    .url({ protocol })
    .refine(
      (url) => !URL.parse(url)?.password && !URL.parse(url)?.username,
      "Give the name and the password in their own settings, not in the URL.",
    )
    .meta({ description, address: true });

/** The setting by which a store takes uploads. */
export const writable = z.boolean().default(false).describe("Whether uploads may be stored in it.");

/** The names of a type's settings that were declared with `secret` or with `address`. */
export function settingsMarked({ settings }: Pick<ResourceType, "settings">, mark: "secret" | "address"): string[] {
  const { properties = {} } = z.toJSONSchema(settings, { io: "input" });
  return Object.keys(properties).filter((name) => (properties[name] as Record<string, unknown>)[mark]);
}
