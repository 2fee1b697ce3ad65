import { z } from 'zod';
import type { AgentSettings } from '../config/agent.ts';
import { TRUSTING_MODE } from '../config/presets.ts';

/** A session's menu of models or of modes. */
export interface Selector {
  kind: 'model' | 'mode';
  current: string | undefined;
  options: { value: string; name: string; description?: string }[];
}

/** A selector as the agent gave it. Without `configId` it came in the older fields. */
export interface Offer extends Selector {
  configId?: string;
}

const text = z.string().optional().catch(undefined);
const labels = { name: text, description: text };

/** An entry that cannot be read is left out, so that it does not take the menu with it. */
function listOf<T>(entry: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).transform((all) => all.flatMap((e) => entry.safeParse(e).data ?? []));
}

function option(
  value: string,
  { name, description }: { name?: string; description?: string },
): Selector['options'][number] {
  return { value, name: name?.trim() || value, ...(description && { description }) };
}

const Value = z
  .object({ value: z.string().min(1), ...labels })
  .transform((o) => option(o.value, o));
const Group = z.object({ options: listOf(Value) }).transform(({ options }) => options);

/** https://agentclientprotocol.com/protocol/session-config-options */
const ConfigOption = z.object({
  id: z.string(),
  category: text,
  currentValue: text,
  options: listOf(z.union([Value, Group])).transform((entries) => entries.flat()),
});

/** `models` has left the protocol, but Gemini and Kiro offer nothing else. */
const Models = z.object({
  currentModelId: text,
  availableModels: listOf(
    z.object({ modelId: z.string().min(1), ...labels }).transform((o) => option(o.modelId, o)),
  ),
});

/** https://agentclientprotocol.com/protocol/session-modes */
const Modes = z.object({
  currentModeId: text,
  availableModes: listOf(
    z.object({ id: z.string().min(1), ...labels }).transform((o) => option(o.id, o)),
  ),
});

const Carrier = z.object({
  configOptions: listOf(ConfigOption).catch([]),
  models: Models.optional().catch(undefined),
  modes: Modes.optional().catch(undefined),
});

/** The selectors in a response or an update. */
export function offersIn(message: unknown): Offer[] {
  const { configOptions = [], models, modes } = Carrier.safeParse(message).data ?? {};
  const older = {
    model: models && { current: models.currentModelId, options: models.availableModels },
    mode: modes && { current: modes.currentModeId, options: modes.availableModes },
  };
  return (['model', 'mode'] as const).flatMap((kind): Offer[] => {
    const config =
      configOptions.find(({ id }) => id === kind) ??
      configOptions.find(({ category }) => category === kind);
    if (!config) return older[kind] ? [{ kind, ...older[kind] }] : [];
    return [{ kind, configId: config.id, current: config.currentValue, options: config.options }];
  });
}

/** What people may pick: a choice made in chat must not undo the permission policy. */
export function pickable({ kind, options }: Offer, agent: AgentSettings): Selector['options'] {
  if (kind === 'model' || agent.permissions === 'allow') return options;
  const asking = agent.preset?.ask?.modes;
  return options.filter(({ value, name }) =>
    asking ? asking.test(value) : !TRUSTING_MODE.test(value) && !TRUSTING_MODE.test(name),
  );
}
