import { appendFile, readFile } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { stringify } from 'smol-toml';
import { SAFE_NAME, SAFE_NAME_ADVICE } from '../config/fields.ts';
import { loadOptions, loadSettings } from '../config/load.ts';
import { readProjects } from '../config/projects.ts';
import { SetupError } from '../config/setup-error.ts';
import { isFolder } from '../workspaces/folders.ts';

/** `longthread project add`: names a repository that lives outside `[projects] root`. */
export async function addProject(
  given: string,
  options: { config?: string; name?: string },
): Promise<void> {
  const path = resolve(given);
  if (!isFolder(path)) throw new SetupError(`${path} is not a folder.`);
  // A channel's name is in lower case.
  const name = options.name ?? basename(path).toLowerCase();
  if (!SAFE_NAME.test(name) || name === 'root') {
    throw new SetupError(
      `"${name}" cannot be a project's name, which ${SAFE_NAME_ADVICE} It cannot be "root". Give another with --name.`,
    );
  }

  const loading = loadOptions(options.config);
  const source = { ...(await loadSettings(loading)), home: loading.home };
  const { file } = source;
  const text = await readFile(file, 'utf8');
  const taken = readProjects(source, text).named.get(name);
  if (taken && taken !== path) {
    throw new SetupError(`"${name}" already names ${taken}. Give another name with --name.`);
  }
  if (!taken) {
    const literal = path.replaceAll('${', () => '$${');
    const table = `\n${stringify({ projects: { [name]: { path: literal } } }).trim()}\n`;
    // Throws if the file would no longer load.
    readProjects(source, text + table);
    // Appending keeps the comments. It also keeps the file itself, which is what agents cannot see.
    await appendFile(file, table).catch((cause: Error) => {
      throw new SetupError(`Cannot write to ${file} (${cause.message}). Add to it:\n${table}`);
    });
  }
  console.log(`${file} names ${path} "${name}". In chat, send: /project open ${name}`);
}
