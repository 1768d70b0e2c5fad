import { Alert, Button, Stack } from '@grafana/ui';
import { useState } from 'react';

import { Problem } from '../fields/layout';
import { messageOf } from '../source/resources';
import { type Labels, withFieldNames } from './fieldNames';

/** Returns if the user has agreed to this very question. Otherwise it ends the action, and the question is shown. */
export type Ask = (question: string, agreement: string) => void;

class Question extends Error {
  constructor(
    question: string,
    readonly agreement: string,
    readonly agreed: string[]
  ) {
    super(question);
  }
}

/** Runs an action that may need the user's consent, and gives the message that shows its question or its error. */
export function useSaving(failureTitle: string, labels: Labels, action: (ask: Ask) => Promise<unknown>) {
  const [busy, setBusy] = useState(false);
  const [ending, setEnding] = useState<unknown>();
  const start = (agreed: string[]) => {
    setBusy(true);
    setEnding(undefined);
    const ask: Ask = (question, agreement) => {
      if (!agreed.includes(question)) {
        throw new Question(question, agreement, agreed);
      }
    };
    void action(ask)
      .catch(setEnding)
      .finally(() => setBusy(false));
  };
  const message =
    ending instanceof Question ? (
      <Alert severity="warning" title="Are you sure?" bottomSpacing={0}>
        <Stack direction="column" alignItems="flex-start">
          {ending.message}
          <Button size="sm" variant="destructive" onClick={() => start([...ending.agreed, ending.message])}>
            {ending.agreement}
          </Button>
        </Stack>
      </Alert>
    ) : (
      ending !== undefined && <Problem title={failureTitle} error={withFieldNames(messageOf(ending), labels)} />
    );
  return { busy, message, save: () => start([]) };
}
