import { ButtonStyle, ComponentType, TextInputStyle } from 'discord.js';
import type {
  APIActionRowComponent,
  APIButtonComponentWithCustomId,
  APIComponentInMessageActionRow,
  APIMessage,
  APIMessageComponentInteraction,
  APIModalInteractionResponseCallbackData,
  APIModalSubmission,
  APIStringSelectComponent,
} from 'discord.js';
import type { Button, Menu, Post } from '../../chat/post.ts';
import { label } from './labels.ts';

/** https://discord.com/developers/docs/components/reference */
const MAX = { button: 80, option: 100, placeholder: 150, form: 45 };
const BUTTONS_PER_ROW = 5;
const BUTTON_STYLES = { primary: ButtonStyle.Primary, danger: ButtonStyle.Danger } as const;
/**
 * A `custom_id` has no room to spare, so a button that opens a form is marked by its numeric id.
 * Discord numbers the others from 1. https://discord.com/developers/docs/components/reference#anatomy-of-a-component
 */
const FIRST_FORM_ID = 1000;

export type Row = APIActionRowComponent<APIComponentInMessageActionRow>;

/** A message holds five rows, of which a menu takes one. */
export function renderControls({ menu, buttons = [] }: Post): Row[] {
  const rows: Row['components'][] = menu?.options.length ? [[renderMenu(menu)]] : [];
  const rendered = buttons.map(renderButton);
  while (rendered.length > 0) rows.push(rendered.splice(0, BUTTONS_PER_ROW));
  return rows.map((components) => ({ type: ComponentType.ActionRow, components }));
}

function renderButton(button: Button, index: number): APIButtonComponentWithCustomId {
  return {
    type: ComponentType.Button,
    ...(button.form && { id: FIRST_FORM_ID + index }),
    custom_id: button.id,
    label: label(button.label, MAX.button) || '(no name)',
    style: button.style ? BUTTON_STYLES[button.style] : ButtonStyle.Secondary,
  };
}

function renderMenu({ id, placeholder, options }: Menu): APIStringSelectComponent {
  return {
    type: ComponentType.StringSelect,
    custom_id: id,
    placeholder: label(placeholder, MAX.placeholder) || undefined,
    options: options.map((option) => ({
      value: option.value,
      label: label(option.label, MAX.option) || '(no name)',
      description: label(option.description ?? '', MAX.option) || undefined,
    })),
  };
}

export function buttonsOn({ components = [] }: APIMessage): APIButtonComponentWithCustomId[] {
  return components
    .flatMap((row) => (row.type === ComponentType.ActionRow ? row.components : []))
    .flatMap((each) => (each.type === ComponentType.Button && 'custom_id' in each ? [each] : []));
}

/** The form that a click opens, if any. It carries the button's id, so nothing need be kept. */
export function formFor({
  message,
  data: { custom_id },
}: APIMessageComponentInteraction): APIModalInteractionResponseCallbackData | undefined {
  const button = buttonsOn(message).find((each) => each.custom_id === custom_id);
  if (!button?.id || button.id < FIRST_FORM_ID) return undefined;
  const title = label(button.label ?? '', MAX.form);
  const component = {
    type: ComponentType.TextInput,
    custom_id: 'text',
    style: TextInputStyle.Short,
  } as const;
  return { custom_id, title, components: [{ type: ComponentType.Label, label: title, component }] };
}

export function typedInto({ components: [field] }: APIModalSubmission): string {
  const input = field?.type === ComponentType.Label ? field.component : undefined;
  return input?.type === ComponentType.TextInput ? input.value : '';
}
