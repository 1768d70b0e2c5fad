import { statusOf } from '../source/RequestError';
import { checkParts, type Plan } from './check';
import type { Part } from './Parts';
import { addCounts, counted, type Counts, leftOut } from './receipt';
import { send, type Upload } from './send';

/** The statuses with which the back end, or something before it, refuses a body whole. */
const refusals = [400, 401, 403, 404, 413, 415];

/** What has become of a file. */
export interface Account {
  plan: Plan;
  stored: number;
  /** What the stored parts held and was not stored, by reason. */
  leftOut: Counts;
  firstSkipped?: string;
  /** The records before this one are stored. */
  storedEnd: number;
  /** Those from storedEnd up to this one were sent without a clear answer. No later one is stored. */
  sentEnd: number;
  /** Why the import ended early. */
  failure?: string;
}

export function emptyAccount(plan: Plan): Account {
  return { plan, stored: 0, leftOut: {}, storedEnd: 0, sentEnd: 0 };
}

/** Stores what an account does not have yet. It never fails: the account that it returns says how far it came. */
export async function store(upload: Upload, before: Account, onProgress: (done: number) => void): Promise<Account> {
  const account: Account = { ...before, failure: undefined };
  const { count } = upload.parts;
  try {
    while (account.storedEnd < count) {
      onProgress(account.storedEnd / count);
      const part = account.plan.parts.find(({ first }) => first === account.storedEnd) as Part;
      if (!(await storePart(upload, part, account))) {
        const { parts } = await checkParts(upload, part.first, account.plan.layout, () => undefined);
        account.plan = { ...account.plan, parts };
      }
    }
  } catch (error) {
    account.failure = (error as Error).message;
  }
  return account;
}

/** Returns false if the part has to be cut smaller. */
async function storePart(upload: Upload, part: Part, account: Account): Promise<boolean> {
  const { sentEnd } = account;
  const { layout } = account.plan;
  account.sentEnd = Math.max(sentEnd, part.last);
  try {
    const receipt = await send(upload, part, layout, false);
    account.stored += receipt.stored;
    account.leftOut = addCounts(account.leftOut, leftOut(receipt));
    account.firstSkipped ??= receipt.firstSkipped && upload.parts.renumber(receipt.firstSkipped, part, layout.firstRow);
    account.storedEnd = part.last;
    return true;
  } catch (error) {
    if (refusals.includes(statusOf(error) ?? 0)) {
      account.sentEnd = sentEnd;
    }
    if (statusOf(error) === 413 && upload.parts.shrinkBelow(part)) {
      return false;
    }
    throw error;
  }
}

/** Says, for each stretch of the file, whether it is stored. */
export function spellAccount({ stored, storedEnd, sentEnd }: Account, { parts, route }: Upload): string[] {
  const stretches = [
    { first: 0, last: storedEnd, state: `stored (${counted(stored, route)})` },
    { first: storedEnd, last: sentEnd, state: 'perhaps stored, in whole or in part' },
    { first: sentEnd, last: parts.count, state: 'not stored' },
  ];
  return stretches.filter(({ first, last }) => first < last).map((part) => `${parts.spell(part)}: ${part.state}.`);
}
