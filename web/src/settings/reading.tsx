import { Card, MultiSelect, NumberInput, SimpleGrid, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { api, client, type Reply } from "../api/client.ts";
import { say } from "../api/queries.ts";
import { Form } from "../parts/actions.tsx";
import { Section } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";

const LANGUAGES = new Intl.DisplayNames(undefined, { type: "language", fallback: "none" });

/** Tesseract's names start with an ISO 639 code, as deu and chi_sim do. */
function nameOf(language: string): string {
  const name = /^[a-z]{3}(_|$)/.test(language) && LANGUAGES.of(language.slice(0, 3));
  return name ? `${name} (${language})` : language;
}

export const Reading = () => (
  <Section title="Reading" about="A change takes effect at each item’s next analysis.">
    <Loaded query={api.useQuery("get", "/settings")}>{(settings) => <ReadingForm {...settings} />}</Loaded>
  </Section>
);

function ReadingForm(settings: Reply<"/settings">) {
  const installed = api.useQuery("get", "/ocr-languages").data?.languages ?? [];
  const languages = [...new Set([...settings.ocr_languages, ...installed])].map((value) => ({
    value,
    label: nameOf(value),
  }));
  const form = useForm({ initialValues: { ...settings, summary_language: settings.summary_language ?? "" } });
  const whole = (name: keyof typeof settings) => ({
    ...form.getInputProps(name),
    allowDecimal: false,
    required: true,
    withAsterisk: false,
  });

  async function save() {
    await client.PATCH("/settings", {
      body: { ...form.values, summary_language: form.values.summary_language.trim() || null },
    });
    say("Saved.");
  }

  return (
    <Card>
      <Form verb="Save" action={save}>
        <SimpleGrid cols={{ base: 1, xs: 2 }}>
          <MultiSelect
            label="OCR languages"
            description="Each one makes OCR slower. Install more as tesseract’s language packs."
            data={languages}
            searchable
            {...form.getInputProps("ocr_languages")}
          />
          <TextInput
            label="Language of summaries and tags"
            placeholder="Each file’s own"
            {...form.getInputProps("summary_language")}
          />
          <NumberInput label="Thumbnail width" suffix=" px" {...whole("thumbnail_width")} />
          <NumberInput
            label="Hi-res size"
            description="The longest edge of a preview, which the vision model reads too."
            suffix=" px"
            {...whole("hires_size")}
          />
          <NumberInput
            label="Fewest frames of an animation"
            description="That the vision model is shown."
            {...whole("min_animation_frames")}
          />
          <NumberInput
            label="Most frames of an animation"
            description="Between the two, it sees one frame in ten."
            {...whole("max_animation_frames")}
          />
        </SimpleGrid>
      </Form>
    </Card>
  );
}
