import { z } from 'zod';
import { Refusal } from './model.ts';

/** What Discord accepts. https://discord.com/developers/docs/resources/message#create-message */

const Button = z.object({
  type: z.literal(2),
  style: z.int().min(1).max(4),
  custom_id: z.string().min(1).max(100),
  label: z.string().min(1).max(80),
});

const Rows = z
  .array(z.object({ type: z.literal(1), components: z.array(Button).min(1).max(5) }))
  .max(5)
  .refine((rows) => {
    const ids = rows.flatMap((row) => row.components.map((button) => button.custom_id));
    return new Set(ids).size === ids.length;
  }, 'Component custom id cannot be duplicated');

export const MessageBody = z.object({
  content: z.string().max(2000).trim().optional(),
  components: Rows.optional(),
  flags: z.int().optional(),
  nonce: z.string().max(25).optional(),
  enforce_nonce: z.boolean().optional(),
  allowed_mentions: z
    .object({
      parse: z.array(z.enum(['users', 'roles', 'everyone'])).default([]),
      users: z.array(z.string().regex(/^\d+$/)).max(100).default([]),
      roles: z.array(z.string().regex(/^\d+$/)).max(100).default([]),
      replied_user: z.boolean().default(false),
    })
    .default({ parse: ['users', 'roles', 'everyone'], users: [], roles: [], replied_user: true }),
  message_reference: z
    .object({ message_id: z.string(), fail_if_not_exists: z.boolean().default(true) })
    .optional(),
});
export type MessageBody = z.infer<typeof MessageBody>;

export const ThreadBody = z.object({
  name: z.string().trim().min(1).max(100),
  auto_archive_duration: z.literal([60, 1440, 4320, 10080]).optional(),
});

const Named = z.looseObject({
  name: z.string().regex(/^[-_\p{Ll}\p{N}]{1,32}$/u),
  description: z.string().min(1).max(100),
});
export const CommandsBody = z
  .array(Named.extend({ options: z.array(Named).max(25).optional() }))
  .max(100);

export const PageSize = z.coerce.number().int().min(1).max(100);

export function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw new Refusal(50035, z.prettifyError(result.error));
  return result.data;
}
