import type { Connection } from './connection.ts';
import { AgentError, hasCode } from './errors.ts';
import { pickable, type Offer, type Selector } from './selectors.ts';
import type { SessionState } from './session-state.ts';

/** The model and mode that a thread has picked. */
export type Choices = Partial<Record<Selector['kind'], string>>;

/** Shows and changes the model and mode of one session. */
export class Picker {
  readonly #connection: Connection;
  readonly #sessionId: string;
  readonly #state: SessionState;
  readonly #sendCommand: (command: string) => Promise<void>;

  constructor(
    connection: Connection,
    sessionId: string,
    sendCommand: (command: string) => Promise<void>,
  ) {
    this.#connection = connection;
    this.#sessionId = sessionId;
    this.#state = connection.stateOf(sessionId);
    this.#sendCommand = sendCommand;
  }

  get selectors(): Selector[] {
    const { agent, mask } = this.#connection;
    return [...this.#state.offers.values()]
      .map((offer) => ({
        kind: offer.kind,
        current: offer.current && mask.text(offer.current),
        options: pickable(offer, agent).map(({ value, name, description }) => ({
          value: mask.text(value),
          name: mask.text(name),
          ...(description && { description: mask.text(description) }),
        })),
      }))
      .filter(({ options }) => options.length > 0);
  }

  async select(kind: Selector['kind'], shown: string): Promise<void> {
    const { agent, mask } = this.#connection;
    const offer = this.#state.offers.get(kind);
    const option = offer && pickable(offer, agent).find(({ value }) => mask.text(value) === shown);
    const failure = `The ${kind} could not be changed to \`${mask.text(shown)}\`.`;
    if (!offer || !option) throw new AgentError(`${failure} It is not on offer here.`);
    try {
      const response = await this.#send(offer, option.value);
      this.#state.setCurrent(kind, option.value);
      this.#state.read(response);
    } catch (error) {
      throw new AgentError(`${failure} ${await this.#connection.explain(error)}`);
    }
  }

  /** Returns a note for the chat on each choice that could not be made. */
  async restore(choices: Choices): Promise<string[]> {
    const notes: string[] = [];
    // The model goes first, as the modes on offer can depend on it.
    for (const kind of ['model', 'mode'] as const) {
      const value = choices[kind];
      const current = this.#state.offers.get(kind)?.current ?? '';
      if (value === undefined || value === this.#connection.mask.text(current)) continue;
      await this.select(kind, value).catch((error: AgentError) => notes.push(error.message));
    }
    return notes;
  }

  /** Tries each way that agents have of changing it, newest first. */
  async #send({ kind, configId }: Offer, value: string): Promise<unknown> {
    const calls: [method: string, params: object][] = [
      [`session/set_${kind}`, { [`${kind}Id`]: value }],
    ];
    if (configId) calls.unshift(['session/set_config_option', { configId, value }]);
    for (const [method, params] of calls) {
      try {
        const request = this.#connection.peer.request(method, {
          sessionId: this.#sessionId,
          ...params,
        });
        return await this.#connection.inTime('answer', request);
      } catch (error) {
        if (!hasCode(error, 'unknownMethod')) throw error;
      }
    }
    if (kind === 'mode') throw new AgentError('The agent has no way to change it.');
    return this.#sendCommand(`/model ${value}`);
  }
}
