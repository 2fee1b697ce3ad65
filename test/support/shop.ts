/** What names a project under the projects' root, and says where its files are. */
export function shopOn(host: string) {
  return { name: 'shop', channelId: 'C1', home: { kind: 'root', folder: 'shop' }, host } as const;
}
