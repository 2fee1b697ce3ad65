import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Attachment } from '../../../chat/places.ts';
import { call } from '../api.ts';
import { Icon } from '../design/icon.tsx';
import { Problem } from '../design/states.tsx';
import { useTask } from '../hooks.ts';

const PICTURES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

export function Files({ files }: { files: Attachment[] }): VNode | null {
  if (files.length === 0) return null;
  return (
    <div class="files row">
      {files.map((file) => (
        <StoredFile key={file.id} file={file} />
      ))}
    </div>
  );
}

/** A file needs the login's header, so the page fetches it, and shows or saves its own copy. */
function StoredFile({ file }: { file: Attachment }): VNode {
  const [copy, setCopy] = useState<string>();
  const { problem, run } = useTask();
  const isPicture = PICTURES.includes(file.contentType ?? '');
  const fetchCopy = async (): Promise<string> => {
    const url = copy ?? URL.createObjectURL(await (await call(`chat/files/${file.id}`)).blob());
    setCopy(url);
    return url;
  };
  const save = async (): Promise<void> =>
    Object.assign(document.createElement('a'), {
      href: await fetchCopy(),
      download: file.name,
    }).click();
  useEffect(() => {
    if (isPicture) run(fetchCopy);
  }, []);
  useEffect(() => (copy ? () => URL.revokeObjectURL(copy) : undefined), [copy]);

  return (
    <>
      <button title={`Save ${file.name}`} onClick={() => run(save)}>
        {isPicture && copy ? (
          <img src={copy} alt={file.name} />
        ) : (
          <FileChip name={file.name} bytes={file.bytes} />
        )}
      </button>
      <Problem>{problem}</Problem>
    </>
  );
}

export function FileChip({ name, bytes }: { name: string; bytes: number }): VNode {
  const size =
    bytes < 2 ** 20 ? `${Math.ceil(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
  return (
    <span class="file">
      <Icon name="file" />
      <span>{name}</span>
      <small class="muted">{size}</small>
    </span>
  );
}
