// Does the job that its argument describes, as clientInGo does, and prints the outcome.
import { Client, Interrupted, Refusal } from "../../../../contracts/typescript/lib/index.js";

const job = JSON.parse(process.argv[2]);
const outcome = {};
const client = new Client({
  url: job.URL, credential: job.Credential, renew: async () => job.Renewal,
  patienceMs: job.PatienceMs || undefined, silenceMs: job.SilenceMs || undefined,
});
const show = (reply) => (outcome.Answer ||= reply.result?.text);

async function work() {
  if (job.Do === "hold") return client.prepare({ tool: "hold_slot", arguments: JSON.parse(job.Slot) }, { key: job.Key });
  if (job.Do === "book") for (const text of [job.Search, job.Pick]) await client.say(job.Conversation, { text }, { show });
  const now = await client.recover(job.Conversation, { show });
  return client.settle(await client.confirm(now.commands.at(-1)));
}

try {
  outcome.State = (await work()).state;
} catch (error) {
  if (error instanceof Interrupted) outcome.InterruptedKey = error.key;
  else if (error instanceof Refusal) outcome.Code = error.code;
  else throw error;
}
console.log(JSON.stringify(outcome));
