import type { TenantSettings } from "../catalog/tenants.ts";
import type { Section, Sections } from "../catalog/text.ts";
import type { Answer, Question } from "./tables/question.ts";

export interface Input {
  path: string;
  /** The content type that the file is being read as. */
  mime: string;
  size: number;
  settings: TenantSettings;
  /** The results of the steps that this one comes after. */
  results: Record<string, unknown>;
  /** An empty folder that lasts until the result is saved. */
  scratch: string;
  signal: AbortSignal;
}

interface Declaration {
  name: string;
  /** Steps whose results it reads. When one of them runs again, so does this. */
  after?: string[];
  /** What its result depends on besides the bytes, such as a setting. When that changes, it runs again. */
  basis?: (settings: TenantSettings) => unknown;
  /** Below this many bytes it is quick enough to run as a local activity. */
  quickBelow?: number;
  /** The content types that it runs on, if not all of its analyzer's. */
  only?: (mime: string) => boolean;
}

/** Whatever `read` throws is recorded as the reason why the file could not be read. */
export interface WholeStep extends Declaration {
  read(input: Input): Promise<unknown>;
}

export interface Part {
  /** Counted from 1, and the same on every attempt. */
  number: number;
}

/** A long step, whose parts are read side by side and saved one by one. Its result is their text in order. */
export interface PartedStep<P extends Part = Part> extends Declaration {
  /** What the log calls a part, such as "page". */
  unit: string;
  parts(input: Input): Promise<P[]>;
  readPart(input: Omit<Input, "results">, part: P): Promise<Section[]>;
}

export type Step = WholeStep | PartedStep;

/** What a step that gives text returns. Its sections may be made as they are read; other fields join its result. */
export interface Text {
  sections: Sections;
}

/** The result of `derived`, before its files leave the scratch folder. */
export interface Preview {
  role: "thumbnail" | "hires";
  file: string;
  width: number;
  height: number;
}

/** The result of `children`, before its files leave the scratch folder. */
export interface Child {
  name: string;
  /** The type that its parent declared, which counts when its name has no telling extension. */
  declared?: string;
  file: string;
}

export interface Analyzer {
  name: string;
  claims(mime: string): boolean;
  /** Each comes after the steps that it names in `after`. */
  steps: Step[];
  /** Answers a question over every row of a table. What it throws says what is wrong with the question or the file. */
  compute?(input: Input, question: Question): Promise<Answer>;
}
