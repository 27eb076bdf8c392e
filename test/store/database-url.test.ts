import { expect, test } from "bun:test";
import { chmodSync, chownSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FatalError } from "../../src/runtime/errors.ts";
import { openPool } from "../../src/store/connection.ts";
import { createDatabase } from "../support/database.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { ownedDirectory, PASSWORDS, startPostgres } from "../support/servers.ts";
import { until } from "../support/tools.ts";

const HOW_CONNECTED = "select coalesce(version, 'plain') as how from pg_stat_ssl where pid = pg_backend_pid()";

async function ours(url) {
  try {
    await using sql = openPool({ url }, { max: 1, session: {} });
    return (await sql.unsafe(HOW_CONNECTED))[0].how;
  } catch (error) {
    return error instanceof FatalError ? "refused" : error;
  }
}

async function expectAsPsql(server, cases) {
  for (const [parameters, expected] of cases) {
    const url = `postgres://wallet_writer:writer-secret@127.0.0.1:${server.port}/wallet?${parameters}`;
    const { code, stdout } = await server.tool("psql", ["-Atc", HOW_CONNECTED, url]);
    expect([parameters, await ours(url), code ? "refused" : stdout.trim()]).toEqual([parameters, expected, expected]);
  }
}

test("libpq's parameters connect, or fail to, as with psql", async () => {
  const server = await startPostgres();
  await server.provision(PASSWORDS);
  await expectAsPsql(server, [
    ["keepalives=1", "plain"],
    ["keepalives=0&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000", "plain"],
    ["connect_timeout=10&client_encoding=auto&fallback_application_name=x&gssencmode=disable", "plain"],
    ["sslcompression=0&sslsni=1&krbsrvname=postgres&target_session_attrs=read-write", "plain"],
    ["options=-c%20work_mem%3D8MB&sslmode=allow", "plain"],
    ["host=127.0.0.1", "plain"],
    ["host=localhost&hostaddr=127.0.0.1", "plain"],
    ["keepalives=yes", "refused"],
    ["sslmode=require", "refused"],
    ["requiressl=1", "refused"],
    ["sslmode=requier", "refused"],
    ["sslmod=require", "refused"],
    ["channel_binding=require", "refused"],
    ["gssencmode=require", "refused"],
    ["target_session_attrs=best", "refused"],
  ]);
});

test.skipIf(!Bun.which("openssl"))("TLS is used and checked as with psql", async () => {
  const directory = ownedDirectory();
  const file = (name) => join(directory, name);
  for (const [name, subject] of [
    ["server", "localhost"],
    ["stranger", "localhost"],
    ["client", "wallet_writer"],
  ]) {
    await Bun.$`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=${subject} \
      -addext subjectAltName=DNS:${subject} -keyout ${name}.key -out ${name}.crt`
      .cwd(directory)
      .quiet();
    chmodSync(file(`${name}.crt`), 0o644);
  }
  await Bun.$`openssl pkey -in client.key -aes128 -passout pass:a+b -out locked.key && chmod 600 locked.key`.cwd(
    directory,
  );
  chownSync(file("server.key"), statSync(directory).uid, statSync(directory).gid);
  const settings = {
    ssl: "on",
    ssl_cert_file: file("server.crt"),
    ssl_key_file: file("server.key"),
    ssl_ca_file: file("client.crt"),
    ssl_max_protocol_version: "TLSv1.2",
  };
  const server = await startPostgres({ settings });
  await server.provision(PASSWORDS);
  const [trusted, stranger] = [`sslrootcert=${file("server.crt")}`, `sslrootcert=${file("stranger.crt")}`];
  await expectAsPsql(server, [
    ["keepalives=1", "TLSv1.2"],
    ["sslmode=disable", "plain"],
    ["sslmode=allow", "plain"],
    ["sslmode=require&channel_binding=require", "TLSv1.2"],
    [`sslmode=require&${stranger}`, "refused"],
    [`sslmode=verify-ca&${trusted}`, "TLSv1.2"],
    [`sslmode=verify-ca&${stranger}`, "refused"],
    ["sslmode=verify-full", "refused"],
    [`sslmode=verify-full&${trusted}`, "refused"],
    [`sslmode=verify-full&${trusted}&host=localhost&hostaddr=127.0.0.1`, "TLSv1.2"],
    [`sslmode=verify-full&${trusted}&host=localhost&hostaddr=127.0.0.1&sslsni=0`, "TLSv1.2"],
    [`sslmode=verify-full&sslrootcert=${file("absent.crt")}`, "refused"],
    ["sslmode=require&ssl_min_protocol_version=TLSv1.3", "refused"],
  ]);

  const admin = server.connect("postgres");
  const admitOnly = async (rule) => {
    const loadedAt = async () => (await admin`select pg_conf_load_time()::text as at`)[0].at;
    const before = await loadedAt();
    writeFileSync(join(server.directory, "pg_hba.conf"), `${rule}\n`);
    await admin`select pg_reload_conf()`;
    await until(async () => (await loadedAt()) !== before);
  };
  await admitOnly("hostnossl all all 127.0.0.1/32 scram-sha-256");
  await expectAsPsql(server, [
    ["sslmode=prefer", "plain"],
    ["sslmode=require", "refused"],
  ]);
  await admitOnly("hostssl all all 127.0.0.1/32 cert");
  const client = `sslcert=${file("client.crt")}&sslkey=${file("locked.key")}`;
  await expectAsPsql(server, [
    [`sslmode=allow&${client}&sslpassword=a+b`, "TLSv1.2"],
    [`sslmode=require&${client}&sslpassword=wrong`, "refused"],
    ["sslmode=require", "refused"],
  ]);
});

test.each(["sslcrl=revoked.pem", "sslcrldir=revoked", "requirepeer=postgres", "sslcertmode=require", "service=wallet"])(
  "%s, which the driver cannot honour, is refused by name",
  async (parameter) => {
    const { env } = await createDatabase();
    const open = () => openPool({ url: `${env.API_DATABASE_URL}&${parameter}` }, { max: 1, session: {} });
    expect(open).toThrow(`in the database URL, ${parameter.split("=")[0]} is not supported`);
  },
);

test("settings are sent once for a connection, and a query is one round trip", async () => {
  const database = await proxyDatabase(await createDatabase());
  const sent = [];
  database.state.onClientData = (chunk) => sent.push(chunk);
  await using sql = openPool(database.reader, { max: 1, session: { statement_timeout: 1234 } });
  await sql`show statement_timeout`;
  expect(sent.splice(0).filter((chunk) => chunk.includes("set_config"))).toHaveLength(1);
  for (let i = 0; i < 5; i++) expect(await sql`show statement_timeout`.values()).toEqual([["1234ms"]]);
  expect(sent).toHaveLength(5);
});
