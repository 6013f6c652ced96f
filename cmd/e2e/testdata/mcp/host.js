// A host on the official TypeScript client: it finds a capability, reads its schema and invokes it.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const client = new Client({ name: "example-host", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  console.log("asked:", params.message);
  // A real host shows the message to its user, and passes on their answer.
  return { action: "accept", content: { confirm: true } };
});
const transport = new StreamableHTTPClientTransport(new URL("/mcp", process.env.COUNTERSIGN_URL), {
  requestInit: { headers: { Authorization: `Bearer ${process.env.COUNTERSIGN_TOKEN}` } },
});
await client.connect(transport);
// Once it has the list, the client checks each result against its tool's output schema.
await client.listTools();

const call = async (name, input) => (await client.callTool({ name: `capability.${name}`, arguments: input })).structuredContent;

const { capabilityCode } = (await call("search", { query: "book" })).result.items[0];
console.log("found:", capabilityCode);
const { inputSchema, version } = (await call("describe", { capabilityCode })).result;
console.log("requires:", inputSchema.required.join());

const booking = { capabilityCode, version, arguments: { slotId: "s-1" }, idempotencyKey: crypto.randomUUID() };
for (const attempt of ["first", "again"]) {
  const { state, idempotentHit } = await call("invoke", booking);
  console.log(`${attempt}: ${state} ${idempotentHit}`);
}
console.log("refused:", (await call("invoke", { capabilityCode: "made_up" })).errorCode);

await transport.terminateSession();
await client.close();
