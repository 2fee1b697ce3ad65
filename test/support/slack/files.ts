import type { IncomingMessage, ServerResponse } from 'node:http';
import type { SayOptions } from '../simulator.ts';
import { type Json, Refusal } from './display.ts';
import { BOT_TOKEN } from './web-api.ts';
import { BOT_ID, USERS, type Workspace } from './workspace.ts';
import type { Methods } from './writes.ts';

type File = NonNullable<SayOptions['files']>[number];

/** The workspace's files. https://docs.slack.dev/messaging/working-with-files */
export class Files {
  /** The HTTP status that an upload gets. */
  uploadStatus = 200;
  /** If set, a download is sent on to this address, as it is for someone who may not read it. */
  signInUrl: string | undefined;
  /** By id. `wire` is the file as Slack's API returns it. */
  readonly stored = new Map<string, { wire: Json; data: Uint8Array }>();
  readonly methods: Methods;
  readonly #origin: string;
  #count = 0;

  constructor(workspace: Workspace, origin: string) {
    this.#origin = origin;
    this.methods = {
      'files.info': ({ file }) => ({ file: this.#get(file).wire }),
      'files.getUploadURLExternal': ({ filename, length }) => {
        if (!(Number(length) > 0)) throw new Refusal('invalid_arguments');
        const { id } = this.add({ name: filename, data: new Uint8Array() });
        return { file_id: id, upload_url: `${origin}/upload/${id}` };
      },
      'files.completeUploadExternal': ({
        channel_id,
        thread_ts,
        initial_comment: text = '',
        files: [{ id }],
      }) => {
        workspace.checkMember(channel_id);
        const { wire, data } = this.#get(id);
        const fields = { user: USERS.bot, bot_id: BOT_ID, text, thread_ts, files: [wire] };
        const message = workspace.add(channel_id, fields);
        message.files = [{ name: wire.name, data }];
        workspace.announce(message);
      },
    };
  }

  add({ name, data, contentType, isVoice }: File): Json {
    const id = `F${++this.#count}`;
    const wire = {
      id,
      name,
      mimetype: contentType,
      size: data.length,
      ...(isVoice && { subtype: 'slack_audio' }),
      permalink: `${this.#origin}/pages/${id}-page/${encodeURIComponent(name)}`,
      url_private_download: `${this.#origin}/files/${id}`,
    };
    this.stored.set(id, { wire, data });
    return wire;
  }

  receive(id: string, body: Buffer): number {
    const file = this.#get(id);
    file.data = new Uint8Array(body);
    file.wire.size = body.length;
    return this.uploadStatus;
  }

  /** Whatever is not a file asked for with the bot token is a sign-in page, with status 200. */
  serve(id: string, request: IncomingMessage, response: ServerResponse): void {
    const file = this.stored.get(id);
    if (file && this.signInUrl) response.writeHead(302, { location: this.signInUrl }).end();
    else if (file && request.headers.authorization === `Bearer ${BOT_TOKEN}`) {
      const type = file.wire.mimetype ?? 'application/octet-stream';
      response.writeHead(200, { 'content-type': type }).end(file.data);
    } else response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Sign in</h1>');
  }

  #get(id: string) {
    const file = this.stored.get(id);
    if (!file) throw new Refusal('file_not_found');
    return file;
  }
}
