import type { Readable } from "node:stream";
import multer, { MulterError, type StorageEngine } from "multer";
import { Refusal } from "../catalog/refusal.ts";
import type { StagedBytes } from "../intake/staging.ts";
import { Unreachable } from "../resources/source.ts";
import { clockOf, readAtMost } from "./bodies.ts";
import type { Call } from "./route.ts";

/** Room for the form's other fields and boundaries. */
const ENVELOPE_BYTES = 1024 * 1024;
const FIELDS = { fields: 20, fieldSize: 64 * 1024 };

/** Streams the form's `file` into staging, and returns it with the path that it should have. */
export async function receiveUpload({
  services,
  request,
  response,
}: Call): Promise<{ bytes: StagedBytes; path: string }> {
  const { staging, maxUploadBytes } = services;
  const tooLarge = new Refusal("too_large", "too_large", `The file is over the limit of ${maxUploadBytes} bytes.`);

  let arriving: Readable | undefined;
  let receiving: Promise<StagedBytes> | undefined;
  const storage: StorageEngine = {
    _handleFile(_request, file, done) {
      // The file takes as long as it takes. Only the rest of the form is timed.
      clockOf(response).stop();
      arriving = file.stream.once("close", () => clockOf(response).start());
      receiving = staging.receive(arriving);
      receiving.then(() => done(null, {}), done);
    },
    // The bytes are removed below, whether or not multer had counted them as received.
    _removeFile: (_request, _file, done) => done(null),
  };
  const limits = { fileSize: maxUploadBytes, files: 1, ...FIELDS, fieldNestingDepth: 0 };
  const parser = multer({ storage, limits, preservePath: true, defParamCharset: "utf8" }).single("file");

  try {
    await readAtMost(response, parser, maxUploadBytes + ENVELOPE_BYTES, tooLarge);
    const { path = "" } = (request.body ?? {}) as { path?: unknown };
    if (!receiving || !request.file) throw new Error("it has no file");
    if (typeof path !== "string") throw new Error('it has more than one "path"');
    return { bytes: await receiving, path: path || request.file.originalname };
  } catch (error) {
    arriving?.destroy();
    await receiving?.then(({ staged }) => staging.remove(staged)).catch(() => undefined);
    if (error instanceof MulterError && error.code === "LIMIT_FILE_SIZE") throw tooLarge;
    if (error instanceof MulterError && /^LIMIT_FIELD_(COUNT|VALUE)$/.test(error.code)) {
      throw new Refusal(
        "too_large",
        "too_large",
        `A form may have ${FIELDS.fields} fields of ${FIELDS.fieldSize} bytes.`,
      );
    }
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (syscall || error instanceof Refusal || error instanceof Unreachable) throw error;
    throw new Refusal(
      "invalid",
      "no_file",
      `No file was received (${message}). Send one as the multipart field "file".`,
    );
  }
}
