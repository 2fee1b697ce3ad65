import { z } from 'zod';
import type { Mask } from '../config/mask.ts';
import { Refusal, shown, type Tool } from './tool.ts';

const QUESTION_CHARACTERS = 500;
const CHOICES = 8;
/** A button's label: https://docs.slack.dev/reference/block-kit/block-elements/button-element */
const CHOICE_CHARACTERS = 75;

const Input = z.object({
  question: z.string().describe(`One question, in at most ${QUESTION_CHARACTERS} characters.`),
  choices: z
    .array(z.string())
    .optional()
    .describe(
      `Up to ${CHOICES} answers, shown as buttons, of at most ${CHOICE_CHARACTERS} characters ` +
        'each. People can always type another answer or skip, so add no "Other".',
    ),
});

export function askUser({ mask }: { mask: Mask }): Tool<typeof Input> {
  return {
    name: 'ask_user',
    description:
      'Ask the people in this chat thread a question, with buttons or a text field. Use it when ' +
      'you cannot go on without their decision, and ask one at a time. It returns at once, ' +
      'without the answer: end your turn, and the answer comes as your next prompt, however long ' +
      'they take. Everyone in the thread sees it, so never ask for a password or a key.',
    input: Input,
    run({ question, choices = [] }, desk) {
      if (choices.length > CHOICES) {
        throw new Refusal(`There are ${choices.length} choices. Offer at most ${CHOICES}.`);
      }
      const labels = choices.map((choice) => shown('choice', choice, CHOICE_CHARACTERS, mask));
      if (!desk.ask(shown('question', question, QUESTION_CHARACTERS, mask), [...new Set(labels)])) {
        throw new Refusal('Too many questions are open. End your turn, and wait for the answers.');
      }
      return {
        text: 'The question is in the thread. End your turn now, without repeating it or guessing the answer, which will be your next prompt.',
      };
    },
  };
}
