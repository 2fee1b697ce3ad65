import { z } from 'zod';
import { Refusal } from './model.ts';

/** What Discord accepts. https://discord.com/developers/docs/resources/message#create-message */

const Short = z.string().trim().min(1).max(100);
const distinct = (values: unknown[]) => new Set(values).size === values.length;

const Button = z.object({
  type: z.literal(2),
  id: z.int32().optional(),
  style: z.int().min(1).max(4),
  custom_id: z.string().min(1).max(100),
  label: z.string().trim().min(1).max(80),
});

const Select = z.object({
  type: z.literal(3),
  custom_id: Short,
  placeholder: z.string().max(150).optional(),
  options: z
    .array(z.object({ label: Short, value: Short, description: Short.optional() }))
    .min(1)
    .max(25)
    .refine(
      (options) => distinct(options.map(({ value }) => value)),
      'Option value is already used',
    ),
});

const Row = z.object({
  type: z.literal(1),
  components: z.union([z.array(Button).min(1).max(5), z.array(Select).length(1)]),
});

const Rows = z
  .array(Row)
  .max(5)
  .refine(
    (rows) => distinct(rows.flatMap((row) => row.components.map(({ custom_id }) => custom_id))),
    'Component custom id cannot be duplicated',
  );

const Title = z.string().trim().min(1).max(45);
const TextInput = z.object({ type: z.literal(4), custom_id: Short, style: z.literal([1, 2]) });
export const ModalBody = z.object({
  custom_id: Short,
  title: Title,
  components: z
    .array(z.object({ type: z.literal(18), label: Title, component: TextInput }))
    .min(1)
    .max(5),
});

const Embed = z.object({
  type: z.literal('rich').default('rich'),
  description: z.string().max(4096).trim().optional(),
  color: z.int().min(0).max(0xffffff).optional(),
  author: z.object({ name: z.string().min(1).max(256), icon_url: z.url().optional() }).optional(),
  footer: z.object({ text: z.string().min(1).max(2048) }).optional(),
});

export const Overwrite = z.object({ type: z.literal([0, 1]), allow: z.string(), deny: z.string() });
export const ChannelBody = z.object({
  type: z.literal([0, 4]),
  name: Short,
  parent_id: z.string().optional(),
  permission_overwrites: z
    .array(Overwrite.extend({ id: z.string() }))
    .max(100)
    .default([]),
});
export const EmojiBody = z.object({
  name: z.string().regex(/^\w{2,32}$/),
  image: z
    .string()
    .startsWith('data:image/png;base64,')
    .max(256 * 1024),
});

export const MessageBody = z.object({
  embeds: z.array(Embed).max(10).optional(),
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
const Options = z
  .array(Named.extend({ type: z.literal([3, 4, 5]), required: z.boolean().optional() }))
  .max(25)
  .refine(
    (options) =>
      options.every(({ required }, at) => !required || (options[at - 1]?.required ?? at === 0)),
    'Required options must be placed before non-required options',
  );
const Subcommands = z
  .array(Named.extend({ type: z.literal(1), options: Options.optional() }))
  .max(25);
export const CommandsBody = z
  .array(Named.extend({ options: z.union([Options, Subcommands]).optional() }))
  .max(100);

export const PageSize = z.coerce.number().int().min(1).max(100);

export function parse<T>(schema: z.ZodType<T>, body: unknown): T {
  const result = schema.safeParse(body);
  if (!result.success) throw new Refusal(50035, z.prettifyError(result.error));
  return result.data;
}
