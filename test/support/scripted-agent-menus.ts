// The scripted agent's models and modes. The flags are listed at the top of scripted-agent.ts.

/** `model-1` to `model-40`. The 7th has no name, and the 8th a description of 300 characters. */
const MODELS = Array.from({ length: 40 }, (_, index) => ({
  value: `model-${index + 1}`,
  name: index === 6 ? undefined : `Model ${index + 1}`,
  description: index === 7 ? 'Very long. '.repeat(28).slice(0, 300) : undefined,
}));

const MODES = [
  { value: 'default', name: 'Default', description: 'Asks first' },
  { value: 'plan', name: 'Plan' },
  { value: 'yolo', name: 'YOLO' },
];

export interface Picks {
  model: string;
  mode: string;
}

export const FIRST_PICKS: Picks = { model: 'model-1', mode: 'default' };

export function menus(style: unknown, { model, mode }: Picks) {
  if (!style) return {};
  if (style === 'legacy') {
    const availableModels = MODELS.map(({ value, ...rest }) => ({ modelId: value, ...rest }));
    const availableModes = MODES.map(({ value, ...rest }) => ({ id: value, ...rest }));
    return {
      models: { currentModelId: model, availableModels },
      modes: { currentModeId: mode, availableModes },
    };
  }
  const groups = [
    { group: 'small', name: 'Small', options: MODELS.slice(0, 20) },
    { group: 'large', name: 'Large', options: MODELS.slice(20) },
  ];
  const select = (id: string, category: string, currentValue: string, options: object[]) => ({
    type: 'select',
    id,
    name: id,
    category,
    currentValue,
    options,
  });
  return {
    configOptions: [select('llm', 'model', model, groups), select('mode', 'mode', mode, MODES)],
  };
}
