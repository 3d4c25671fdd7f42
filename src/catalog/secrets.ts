import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

export type Vault = ReturnType<typeof createVault>;

const CIPHER = "aes-256-gcm";

/** Encrypts secrets for the database. Each is bound to its owner's name, so it cannot be moved to another row. */
export function createVault(secretKey: string) {
  const key = Buffer.from(hkdfSync("sha256", secretKey, "", "xixo secrets", 32));
  return {
    seal(owner: string, secrets: object): string {
      const nonce = randomBytes(12);
      const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(owner));
      const sealed = Buffer.concat([cipher.update(JSON.stringify(secrets)), cipher.final()]);
      return Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("base64");
    },

    /** Returns nothing when they were sealed with another key. */
    open(owner: string, sealed: string): object | undefined {
      const bytes = Buffer.from(sealed, "base64");
      const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, 12)).setAAD(Buffer.from(owner));
      decipher.setAuthTag(bytes.subarray(12, 28));
      try {
        return JSON.parse(Buffer.concat([decipher.update(bytes.subarray(28)), decipher.final()]).toString()) as object;
      } catch {
        return undefined;
      }
    },
  };
}
