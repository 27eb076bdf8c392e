import { configurationPage, envExample } from "./documents.ts";

const page = Bun.file(new URL("../../docs/configuration.md", import.meta.url));
await Bun.write(page, configurationPage(await page.text()));
await Bun.write(new URL("../../.env.example", import.meta.url), envExample());
