import { statSync } from 'node:fs';
import { expect, jest, test } from '@jest/globals';
import { addProject } from '../../src/cli/project.ts';
import { followProjects } from '../../src/config/projects.ts';
import { DISCORD, mistakesIn } from '../config/folder.ts';
import { host, log } from './rig.ts';

test('a repository that is added is known at once, and the config keeps its comments', async () => {
  using it = host();
  using said = jest.spyOn(console, 'log').mockReturnValue();
  const text = `# Ours\n${DISCORD}[projects]\nroot = "~/all" # no newline follows`;
  const top = it.top.write({ 'config.toml': text, 'My.Site/a': '', '${odd} "one"/a': '' });
  const config = top.at('config.toml');
  const { ino } = statSync(config);
  const projects = followProjects({ file: config, env: {}, home: '/home/alice' }, log);
  expect(projects()).toEqual({ root: '/home/alice/all', named: new Map() });

  await addProject(top.at('My.Site'), { config });
  await addProject(top.at('My.Site'), { config });
  await addProject(top.at('${odd} "one"'), { config, name: 'odd' });
  const named = [
    ['my.site', top.at('My.Site')],
    ['odd', top.at('${odd} "one"')],
  ];
  expect([...projects().named]).toEqual(named);
  expect(said).toHaveBeenLastCalledWith(expect.stringContaining('/project open odd'));
  expect(top.read('config.toml').startsWith(text)).toBe(true);
  expect(statSync(config).ino).toBe(ino);

  await expect(addProject(top.path, { config, name: 'odd' })).rejects.toThrow('already names');
  await expect(addProject(top.path, { config, name: 'root' })).rejects.toThrow('--name');
  await expect(addProject(top.at('none'), { config })).rejects.toThrow('not a folder');

  top.write({ 'config.toml': '[half an edit' });
  expect([...projects().named]).toEqual(named);
});

test('mistakes in [projects] are named by key', async () => {
  expect(await mistakesIn(`${DISCORD}[projects]\nrot = "x"\n[projects.a]\npth = "x"`)).toEqual([
    expect.stringMatching(/^projects.rot is not a setting/),
    expect.stringMatching(/^projects.a.path is missing/),
    expect.stringMatching(/^projects.a.pth .*Did you mean path/),
  ]);
  expect(await mistakesIn(`${DISCORD}[projects."a/b"]\npath = "x"`)).toEqual([
    expect.stringContaining('must start with a letter'),
  ]);
});
