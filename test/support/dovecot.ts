import { execFileSync } from "node:child_process";
import { chownSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { certify, useServer } from "./servers.ts";

export const PASSWORD = "password-of-the-mailbox";

/** A Dovecot that takes any user name. With `tls`, its certificate is for mail.test. */
export function useDovecot({ tls }) {
  const secure = { port: 0, certificate: "" };
  const server = useServer(async ({ port, folder }) => {
    // Dovecot will not read mail as root.
    const user = process.getuid?.() === 0 ? "nobody" : userInfo().username;
    const [uid, gid, group] = ["-u", "-g", "-gn"].map((flag) => String(execFileSync("id", [flag, user])).trim());
    const as = { uid: Number(uid), gid: Number(gid), cwd: folder };
    chownSync(folder, as.uid, as.gid);

    if (tls) Object.assign(secure, { port: await getPort(), certificate: certify("mail.test", as).cert });
    const section = (name, ...lines) => [`${name} {`, ...lines, "}"].join("\n");
    const listener = (name, at) => section(`inet_listener ${name}`, `port = ${at}`);
    const config = [
      ...[`base_dir = ${folder}/run`, `state_dir = ${folder}/state`, `log_path = ${folder}/log`],
      ...[`default_login_user = ${user}`, `default_internal_user = ${user}`, `default_internal_group = ${group}`],
      ...["protocols = imap", "listen = 127.0.0.1", "first_valid_uid = 1", "auth_failure_delay = 0"],
      ...["mail_location = sdbox:~/mail", "mail_fsync = never"],
      ...(tls ? [`ssl_cert = <${folder}/cert.pem`, `ssl_key = <${folder}/key.pem`] : ["ssl = no"]),
      section("namespace inbox", "inbox = yes", "separator = /"),
      section("passdb", "driver = static", `args = password=${PASSWORD} nodelay=y`),
      section("userdb", "driver = static", `args = uid=${uid} gid=${gid} home=${folder}/home/%u`),
      section("service imap-login", "chroot =", listener("imap", port), listener("imaps", secure.port)),
      section("service anvil", "chroot =", section("unix_listener anvil-auth-penalty", "mode = 0")),
    ];
    writeFileSync(join(folder, "dovecot.conf"), `${config.join("\n")}\n`);
    const env = { PATH: `${process.env.PATH}:/usr/sbin` };
    return { program: "dovecot", args: ["-F", "-c", join(folder, "dovecot.conf")], env, ...as };
  });
  return { server, secure };
}
