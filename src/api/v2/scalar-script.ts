type Reply = { header(): Reply; send(body: string): void };
type Route = { url: string; handler(request: undefined, reply: Reply): void };

let script: Promise<Blob> | undefined;

async function takeFromPlugin(): Promise<Blob> {
  const { default: plugin } = await import("@scalar/fastify-api-reference");
  const routes: Route[] = [];
  plugin({ route: (route: Route) => routes.push(route) }, { configuration: { url: "unused" } }, () => {});
  const route = routes.find(({ url }) => url.endsWith(".js"));
  if (!route) throw new Error("Scalar's plugin has no route for its script");
  return new Promise((resolve) => {
    const reply: Reply = {
      header: () => reply,
      send: (body) => resolve(new Blob([body], { type: "text/javascript" })),
    };
    route.handler(undefined, reply);
  });
}

/**
 * Scalar's browser bundle, loaded at the first request. The package that ships it as a file installs over 200 MB.
 * Scalar's Fastify plugin is a tenth of that, but hands the bundle out only as the answer to one of its routes.
 */
export function scalarScript(): Promise<Blob> {
  script ??= takeFromPlugin();
  return script;
}
