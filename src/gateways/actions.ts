import type { ClickEvent, CommandEvent, MessageEvent } from '../chat/events.ts';
import { plain } from '../chat/post.ts';
import { buttonAction, HELP, typedCommand } from '../commands/catalog.ts';
import type { Action, Answer, Call, Command, GatewayServices } from '../commands/command.ts';
import { typedOptions } from '../commands/typed-options.ts';
import { refusedBy, withHub } from './access.ts';
import { about, audit, auditRefusal, placeOf, respond, type PersonEvent } from './person-event.ts';
import type { PromptRate } from './prompt-rate.ts';

/** Runs commands and buttons, for those whom the access rule lets in. */
export class Actions {
  readonly #services: GatewayServices;
  readonly #rate: PromptRate;

  constructor(services: GatewayServices, rate: PromptRate) {
    this.#rate = rate;
    this.#services = services;
  }

  /** The setting that keeps the sender from this action, if one does. */
  refusal(
    event: PersonEvent,
    { role, worksInAnyDm, worksInAnyChannel }: Action,
  ): string | undefined {
    const { access, projects } = this.#services;
    const place = withHub(projects, placeOf(event));
    // Judged like a channel of the hub, so that whoever adds the bot to a server gains nothing.
    if (worksInAnyChannel) place.installers ??= [];
    return refusedBy(
      worksInAnyDm ? { ...access, allow_dm: true } : access,
      event.sender,
      place,
      role,
    );
  }

  slash(event: CommandEvent): Promise<void> {
    const { name, input } = event;
    const isTyped = typeof input === 'string';
    const { command = HELP, rest = '' } = typedCommand(`/${name} ${isTyped ? input : ''}`) ?? {};
    return this.command(event, command, isTyped ? rest : input);
  }

  command(
    event: CommandEvent | MessageEvent,
    command: Command,
    given: CommandEvent['input'],
  ): Promise<void> {
    const { mentions } = event;
    const input =
      typeof given === 'string'
        ? (command.parse?.(given.trim(), mentions) ?? typedOptions(given, command.options ?? []))
        : given;
    return this.#run(event, command, `/${command.name}`, { input, mentions });
  }

  async click(event: ClickEvent): Promise<void> {
    const { buttonId, value } = event;
    const action = buttonAction(buttonId);
    if (action) return this.#run(event, action, buttonId, { input: { value }, mentions: [] });
    respond(event, plain('That button no longer does anything.'), this.#services.log);
  }

  async #run(
    event: PersonEvent,
    action: Action,
    name: string,
    given: Pick<Call, 'input' | 'mentions'>,
  ): Promise<void> {
    const { chat, projects, rules, log } = this.#services;
    const { id, at, sender } = event;
    const show = (answer: Answer | undefined): void => answer && respond(event, answer, log);
    const key = this.refusal(event, action);
    if (key) {
      auditRefusal(event, key, log);
      return show(plain('You are not allowed to do that here.'));
    }
    if (action.prompts && this.#rate.count(sender.id, at) !== 'fine') {
      audit(event, 'refusal', 'Too many prompts', log);
      return show(
        plain('That was not sent: you have sent too many prompts. Try again in a minute.'),
      );
    }
    audit(event, 'command', name, log);

    const atChannelLevel = event.kind === 'message' && event.opensThread;
    const { channelId, isDirect } = placeOf(event);
    show(
      await action.run({
        ...this.#services,
        ...given,
        rules: projects.rulesAt(channelId, rules),
        server: event.kind === 'click' ? undefined : event.server,
        eventId: id,
        at,
        sender,
        place: atChannelLevel ? { ...chat.channel(channelId), isDirect } : placeOf(event),
        thread: atChannelLevel ? undefined : event.thread,
        followUp: (work) => {
          work.then(show, (error: unknown) => {
            log.error({ err: error, ...about(event) }, `${name} failed`);
            show(plain('That failed, because of an error that is in my log. Please try again.'));
          });
        },
      }),
    );
  }
}
