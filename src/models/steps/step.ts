import type { Part } from "../../analyzers/analyzer.ts";
import type { Sample } from "../../analyzers/samples.ts";
import type { Detail } from "../../catalog/details.ts";
import type { TenantSettings } from "../../catalog/tenants.ts";
import type { Section } from "../../catalog/text.ts";
import type { ModelRole } from "../../resources/openai-compatible.ts";
import type { Model } from "../model.ts";

/** What is known about a file once it has been read. */
export interface Subject {
  name: string;
  /** The content type that it was read as. */
  mime: string;
  settings: TenantSettings;
  /** Whether one of its steps could not read it. */
  unreadable: boolean;
  result(step: string): Promise<unknown>;
  /** The start of its text. */
  text(characters: number): Promise<string>;
  details(): Promise<Detail[]>;
  tagsToOffer(text: string): Promise<string[]>;
  hires(): Promise<Buffer>;
  sample(sample: Sample): Promise<Buffer[]>;
}

/** A step that asks a model. It takes one call for each of its parts, and each answer is saved as it comes. */
export interface ModelStep<P extends Part = Part, Answer = unknown> {
  name: string;
  runsOn(mime: string): boolean;
  role(mime: string): ModelRole;
  /** When one of these steps has run since, it runs again. */
  after: string[];
  /** What its result depends on besides the bytes and the model, its prompt included. */
  basis(subject: Pick<Subject, "mime" | "settings">): unknown;
  /** With none, there is nothing to ask about this file. */
  parts(subject: Subject): Promise<P[]>;
  ask(model: Model, subject: Subject, part: P): Promise<Answer>;
  /** Its result, or its text. */
  join(answers: Answer[]): { result: unknown } | { sections: Section[] };
}
