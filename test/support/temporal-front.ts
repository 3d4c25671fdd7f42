// Temporal as a hosted one is reached: over TLS with a client certificate and an API key, and with no operator's rights.
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import { connect, createSecureServer } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll } from "@jest/globals";
import { certify, useListening } from "./servers.ts";

const API_KEY = "key-of-the-namespace";
const [PERMISSION_DENIED, UNAUTHENTICATED] = [7, 16];

function refusalOf({ authorization, ":path": path }) {
  if (authorization !== `Bearer ${API_KEY}`) return UNAUTHENTICATED;
  return path.includes("OperatorService") ? PERMISSION_DENIED : undefined;
}

function relay(session, near, headers) {
  near.on("error", () => undefined);
  const refusal = refusalOf(headers);
  if (refusal) {
    const reply = { "content-type": "application/grpc", "grpc-status": refusal, "grpc-message": "Not allowed" };
    return near.respond(reply, { endStream: true });
  }
  const far = session.request({ ...headers, ":scheme": "http" }).on("error", () => near.close());
  let trailers = {};
  far.on("trailers", (sent) => (trailers = sent));
  far.on("response", (reply) => {
    if (near.closed) return;
    const endStream = "grpc-status" in reply;
    near.respond(reply, { endStream, waitForTrailers: !endStream });
    if (!endStream) far.pipe(near);
  });
  near.on("wantTrailers", () => near.sendTrailers(trailers)).on("close", () => far.destroy());
  near.pipe(far);
}

/** Gives the settings that lead to the tests' Temporal this way. */
export function useTemporalFront() {
  const [cwd, listening] = [mkdtempSync(join(tmpdir(), "xixo-tls-")), useListening()];
  // One certificate serves both ends. It must not be a CA's, which the worker's TLS library refuses from a server.
  const { file, key, cert } = certify("temporal.test", {
    cwd,
    env: { PATH: process.env.PATH, OPENSSL_CONF: "/dev/null" },
  });
  const settings = {
    ...{ TEMPORAL_ADDRESS: "", TEMPORAL_API_KEY: API_KEY, TEMPORAL_TLS_SERVER_NAME: "temporal.test" },
    ...{
      TEMPORAL_TLS_SERVER_CA_CERT_PATH: file,
      TEMPORAL_TLS_CLIENT_CERT_PATH: file,
      TEMPORAL_TLS_CLIENT_KEY_DATA: key,
    },
  };
  let session;
  beforeAll(async () => {
    session = connect(`http://${process.env.TEST_TEMPORAL}`).on("error", () => undefined);
    const server = createSecureServer({ key, cert, ca: cert, requestCert: true });
    server.on("stream", (near, headers) => relay(session, near, headers));
    settings.TEMPORAL_ADDRESS = `127.0.0.1:${await listening(server)}`;
  });
  afterAll(() => rm(cwd, { recursive: true }).then(() => session.destroy()));
  return settings;
}
