import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';

const TIMEOUT_MS = 15 * 60_000;

interface Download {
  releases: string;
  version: string;
  folder: string;
  progress: (line: string) => void;
}

/**
 * Unpacks the makers' own build into `folder`, if it matches their checksum. The file names come
 * from https://github.com/temporalio/cli/blob/main/.goreleaser.yml
 */
export async function downloadRelease(download: Download): Promise<string> {
  const { releases, version, folder, progress } = download;
  const arch = process.arch === 'x64' ? 'amd64' : process.arch;
  const name = `temporal_cli_${version}_${process.platform}_${arch}.tar.gz`;

  const checksums = await (await get(`${releases}/v${version}/checksums.txt`)).text();
  const expected = new RegExp(`^(\\w{64}) +${RegExp.escape(name)}$`, 'm').exec(checksums)?.[1];
  if (!expected) throw new Error(`there is no build for ${process.platform} on ${arch}`);

  const response = await get(`${releases}/v${version}/${name}`);
  const size = Number(response.headers.get('content-length'));
  const hash = createHash('sha256');
  async function* chunks(): AsyncGenerator<Uint8Array> {
    let received = 0;
    let shown = 0;
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      received += chunk.length;
      const percent = size ? Math.floor((received / size) * 10) * 10 : 0;
      if (percent > shown) progress(`Downloaded ${percent}%`);
      shown = percent;
      yield chunk;
    }
  }
  const archive = join(folder, name);
  await writeFile(archive, chunks());
  if (hash.digest('hex') !== expected) throw new Error(`${name} does not match its checksum`);

  await execa('tar', ['-xzf', archive, '-C', folder, 'temporal']);
  return join(folder, 'temporal');
}

async function get(url: string): Promise<Response> {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}
