import { randomBytes, randomUUID } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { expect, test } from "@jest/globals";
import { ImapFlow } from "imapflow";
import { PASSWORD, useDovecot } from "../support/dovecot.ts";
import { settled } from "../support/folders.ts";
import { composed } from "../support/mail.ts";
import { scanOf } from "../support/pages.ts";
import { resolve, useRelays } from "../support/servers.ts";
import { sourceContract, walked, whyUnreachable } from "../support/source-contract.ts";

const [plain, encrypted] = [useDovecot({ tls: false }), useDovecot({ tls: true })];
const relayTo = useRelays();

async function open() {
  const [relay, username] = [await relayTo(plain.server.port), randomUUID()];

  /** Acts as the mailbox's owner would in a mail program. */
  async function owner(work) {
    const auth = { user: username, pass: PASSWORD };
    const client = new ImapFlow({ host: "127.0.0.1", port: plain.server.port, secure: false, auth, logger: false });
    await client.connect();
    await client.mailboxOpen("INBOX");
    return work(client).finally(() => client.logout());
  }
  const put = (items, mailbox = "INBOX") =>
    owner(async (client) => {
      await client.mailboxCreate(mailbox);
      for (const subject of Object.keys(items)) {
        await client.append(mailbox, `Subject: ${subject}\r\n\r\n${items[subject]}\r\n`);
      }
    });

  return {
    ...{ ...relay, owner, put },
    settings: { url: `imap://127.0.0.1:${relay.port}`, username, password: PASSWORD, allow_plaintext: true },
    remove: (subject) => owner((client) => client.messageFlagsAdd({ subject }, ["\\Deleted"])),
    restore: (subject) => owner((client) => client.messageFlagsRemove({ subject }, ["\\Deleted"])),
    reads: () => relay.count(/BODY\.PEEK\[\]/g),
  };
}

const refused = { password: "not-the-password" };
const { service, connect } = sourceContract({ type: "imap", open, overOnePage: 501, refused, has: { changes: false } });

test("a message is found by a word in its scanned attachment, over one login, and stays unseen", async () => {
  const [api, { owner, settings, count }] = await Promise.all([service.tenant(), open()]);
  const attachments = [{ filename: "scan.pdf", content: await scanOf(1, "marzipan") }];
  const message = await composed({ subject: "Grüße vom Amt", text: "See the scan.", attachments });
  await owner((client) => client.append("INBOX", message));
  await api.attach("imap", "mail", settings);
  await api.sync("mail");
  await settled(api);

  const [feed] = (await api.get("/feeds?resource=mail")).feeds;
  expect(feed).toMatchObject({ title: "Grüße vom Amt", mime: "message/rfc822" });
  const [{ feed_id }] = (await api.get("/search?q=marzipan")).results;
  expect(await api.get(`/feeds/${feed_id}`)).toMatchObject({ key: "scan.pdf", parent_id: feed.id });
  expect(await owner((client) => client.search({ seen: false }))).toEqual([1]);
  expect([count(/ (LOGIN|AUTHENTICATE) /g), count(/ (SELECT|STORE) /g)]).toEqual([1, 0]);
});

test("a later walk fetches only new envelopes, and does not list what was expunged", async () => {
  const { put, owner, settings } = await open();
  await put({ one: "x", two: "x" });
  const source = connect(settings);
  const { since, paths } = await walked(source);
  await owner((client) => client.messageDelete({ subject: "one" }));
  await put({ three: "x" });
  const { entries, complete } = await walked(source, { since });
  expect([entries.map(({ title }) => title), entries[0].path, complete]).toEqual([
    [undefined, "three"],
    paths[1],
    true,
  ]);
  expect(await source.find(paths[0])).toBeUndefined();
});

test("only the included mailboxes are read, and one that is missing is spared", async () => {
  const { put, settings } = await open();
  for (const mailbox of ["INBOX", "Spam", "Ämter/2024"]) await put({ [`in ${mailbox.length}`]: "x" }, mailbox);
  const source = connect({ ...settings, mailboxes: ["inbox", "Ämter/*", "Lost"] });
  const { entries, paths, pages, problem } = await walked(source);
  expect(paths).toEqual([expect.stringMatching(/^INBOX\/\d+\/1.eml$/), expect.stringMatching(/^Ämter\/2024\//)]);
  expect([pages.at(-1).spared, problem]).toEqual([["Lost/"], "Could not read Lost."]);
  expect([await source.find(paths[1]), await source.find("Lost/1/1.eml")]).toEqual([entries[1], undefined]);
});

test("a UID is not trusted once its mailbox has been made anew", async () => {
  const { put, owner, settings } = await open();
  const source = connect({ ...settings, mailboxes: ["Bills"] });
  await put({ old: "x" }, "Bills");
  const { since, paths } = await walked(connect({ ...settings, mailboxes: ["Bills"] }));
  await owner((client) => client.mailboxDelete("Bills"));
  await put({ new: "x" }, "Bills");
  expect((await walked(source, { since })).entries).toMatchObject([{ title: "new" }]);
  expect(await source.find(paths[0])).toBeUndefined();
});

test("a large message is read whole, or not at all", async () => {
  const { owner, settings, down } = await open();
  const message = await composed({ attachments: [{ filename: "noise.bin", content: randomBytes(3_000_000) }] });
  await owner((client) => client.append("INBOX", message));
  const source = connect(settings);
  const [path] = (await walked(source)).paths;
  expect(message.equals(await buffer(await source.read(path)))).toBe(true);

  const reading = buffer(await source.read(path));
  down();
  await expect(reading).rejects.toThrow(/connection/i);
});

test.each(["imaps", "imap"])("%s checks the certificate against the host's name", async (scheme) => {
  const { port } = scheme === "imaps" ? encrypted.secure : encrypted.server;
  const { certificate } = encrypted.secure;
  const account = { username: "ines", password: PASSWORD };
  const check = (host, trusted = {}) =>
    connect({ url: `${scheme}://${host}:${port}`, ...account, ...trusted }, { resolve, allowPrivate: true }).check();
  expect(await check("mail.test", { certificate })).toBeUndefined();
  expect(await whyUnreachable(check("other.test", { certificate }))).toContain("ERR_TLS_CERT_ALTNAME_INVALID");
  expect(await whyUnreachable(check("mail.test"))).toContain("SELF_SIGNED");
});

test("the password is not sent to a server that has no TLS, unless that is allowed", async () => {
  const { settings, count } = await open();
  const why = await whyUnreachable(connect({ ...settings, allow_plaintext: false }).check());
  expect([why, count(/LOGIN|AUTHENTICATE/g)]).toEqual([expect.stringContaining("STARTTLS"), 0]);
});
