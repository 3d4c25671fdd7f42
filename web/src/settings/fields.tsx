// A form drawn from the JSON Schema that a type of resource declares.
import {
  Checkbox,
  Fieldset,
  NativeSelect,
  NumberInput,
  PasswordInput,
  SimpleGrid,
  TagsInput,
  Textarea,
  TextInput,
} from "@mantine/core";
import { label } from "../parts/wording.ts";

interface Declared {
  type?: string;
  description?: string;
  default?: unknown;
  enum?: string[];
  secret?: boolean;
  address?: boolean;
  propertyNames?: { enum?: string[] };
}

export interface Declaration {
  properties?: Record<string, Declared>;
  required?: string[];
}

const ROLES: Record<string, string | undefined> = {
  transcription: "Turns speech into text",
  vision: "Describes pictures and video",
  fast: "Summarizes mail",
  smart: "Summarizes documents",
  embedding: "Finds passages by meaning",
  agent: "Answers questions, files uploads",
};

interface FieldProps {
  name: string;
  declared: Declared;
  required: boolean;
  /** The resource exists, so a secret that is left empty stays as it is. */
  saved: boolean;
  /** Its address has been changed, which takes its secrets away. */
  moved: boolean;
  /** Undefined stands for an empty field. */
  value: unknown;
  onChange: (value: unknown) => void;
}

export function Field({ name, declared, required, saved, moved, value, onChange }: FieldProps) {
  const { type, description, secret, default: usual } = declared;
  const about = { label: label(name), description, required };
  const placeholder = ["string", "number"].includes(typeof usual) ? String(usual) : undefined;
  const typed = {
    value: (value ?? "") as string,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value || undefined),
  };

  if (secret) {
    const kept = moved
      ? { placeholder: "A new address needs this again" }
      : saved && { required: false, placeholder: "Leave empty to keep it" };
    return <PasswordInput {...about} {...typed} {...kept} autoComplete="new-password" />;
  }
  if (declared.enum)
    return (
      <NativeSelect {...about} {...typed} data={[{ value: "", label: placeholder ?? "Choose" }, ...declared.enum]} />
    );
  switch (type) {
    case "boolean":
      return (
        <Checkbox
          {...about}
          required={false}
          checked={Boolean(value ?? usual)}
          onChange={({ target }) => onChange(target.checked)}
        />
      );
    case "integer":
    case "number":
      return (
        <NumberInput
          {...about}
          {...{ placeholder }}
          allowDecimal={type === "number"}
          value={typed.value}
          onChange={(number) => onChange(number === "" ? undefined : Number(number))}
        />
      );
    case "array":
      return (
        <TagsInput
          {...about}
          placeholder="Type one and press Enter"
          value={(value ?? usual ?? []) as string[]}
          onChange={onChange}
        />
      );
    case "object":
      return (
        <Named
          legend={about.label}
          names={declared.propertyNames?.enum ?? []}
          value={(value ?? {}) as Record<string, string>}
          onChange={onChange}
        />
      );
    default:
      // A certificate has lines, which a one-line field would join.
      return name === "certificate" ? (
        <Textarea {...about} {...typed} rows={3} />
      ) : (
        <TextInput {...about} {...typed} {...{ placeholder }} autoComplete="off" />
      );
  }
}

interface NamedProps {
  legend: string;
  names: string[];
  value: Record<string, string | undefined>;
  onChange: (value: unknown) => void;
}

const Named = ({ legend, names, value, onChange }: NamedProps) => (
  <Fieldset legend={legend}>
    <SimpleGrid cols={{ base: 1, xs: 2 }} verticalSpacing="xs">
      {names.map((name) => (
        <TextInput
          key={name}
          label={label(name)}
          description={ROLES[name]}
          value={value[name] ?? ""}
          onChange={({ target }) => onChange({ ...value, [name]: target.value || undefined })}
        />
      ))}
    </SimpleGrid>
  </Fieldset>
);
