// https://git-scm.com/docs/git-clone#_git_urls, less all that is local or runs a helper program.
const HOST = String.raw`(?:[a-z\d][\w.-]*|\[[\da-f:]+\])`;
const USER = String.raw`(?:\w[\w.-]*@)?`;
const PATH = String.raw`[\w~.%+@/-]+`;
const WITH_SCHEME = String.raw`(?:(?:https?|git)://|ssh://${USER})${HOST}(?::\d+)?/${PATH}`;
const LIKE_SCP = String.raw`(?!file:)${USER}${HOST}:(?!-|//)${PATH}`;
const REMOTE = new RegExp(`^(?:${WITH_SCHEME}|${LIKE_SCP})$`, 'i');

/** On the web, a token often stands where the user's name would. */
const HAS_LOGIN = /^https?:\/\/[^/]*@|^(?:\w+:\/\/)?[^/:@]*:[^/@]*@/i;

const MOST_CHARACTERS = 500;

/** Why a URL from chat may not be cloned, if so. It never repeats the URL, which may hold a secret. */
export function gitUrlRefusal(url: string): string | undefined {
  if (url.length > MOST_CHARACTERS) return `A git URL can have ${MOST_CHARACTERS} characters.`;
  if (HAS_LOGIN.test(url)) {
    return 'That URL has a login in it, which would be stored. Leave it out, and give the host an SSH key or a git credential helper. If it was a real password or token, replace it.';
  }
  if (REMOTE.test(url)) return undefined;
  return 'A git URL looks like https://example.com/team/repo.git or git@example.com:team/repo.git. For a repository that is on the host already, run “longthread project add” there.';
}
