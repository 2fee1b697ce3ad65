import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { parseAllDocuments } from 'yaml';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export type Manifest = Record<string, any>;

/** What `helm template` makes of these values and flags, for a release named `team`. */
export async function render(values: object, ...flags: string[]): Promise<Release> {
  const args = ['template', 'team', 'helm', '--values', '-', ...flags];
  const { stdout } = await execa('helm', args, { cwd: ROOT, input: JSON.stringify(values) });
  return new Release(stdout);
}

export class Release {
  readonly objects: Manifest[];

  constructor(yaml: string) {
    this.objects = parseAllDocuments(yaml).flatMap((document) => document.toJS() ?? []);
  }

  /** Such as `Deployment/team-kiro`. */
  get names(): string[] {
    return this.objects.map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  }

  get(name: string): Manifest {
    const object = this.objects[this.names.indexOf(name)];
    if (!object) throw new Error(`There is no ${name} among ${this.names.join(', ')}`);
    return object;
  }

  pod(workload: string): Manifest {
    return this.get(workload).spec.template.spec;
  }

  /** Adds a Secret, as one that the operator made. */
  addSecret(name: string, stringData: Record<string, string>): void {
    this.objects.push({ kind: 'Secret', metadata: { name }, stringData });
  }

  /** A container's variables, with those from Secrets filled in. */
  environment({ env = [] }: Manifest): Record<string, string> {
    const fromSecret = ({ name, key }: Manifest): string => {
      const { data, stringData } = this.get(`Secret/${name}`);
      return stringData?.[key] ?? Buffer.from(data[key], 'base64').toString();
    };
    return Object.fromEntries(
      env.map(({ name, value, valueFrom }: Manifest) => [
        name,
        value ?? fromSecret(valueFrom.secretKeyRef),
      ]),
    );
  }
}
