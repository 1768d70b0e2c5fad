import { Alert, Button, Stack, Text, useTheme2 } from '@grafana/ui';

import { Note } from '../fields/layout';
import { Footer } from './Dialog';
import { type Labels, withFieldNames } from './fieldNames';
import { counted, spellCounts } from './receipt';
import { spellAccount } from './store';
import type { Outcome, Progress } from './useImport';

export function ImportProgress({ storing, done, name, onStop }: Progress & { name: string; onStop: () => void }) {
  const { colors } = useTheme2();
  return (
    <>
      <Text element="p">
        {storing ? 'Storing' : 'Checking'} {name}…
      </Text>
      {/* Storing takes most of the time. */}
      <progress
        aria-label="Import"
        value={storing ? 0.2 + 0.8 * done : 0.2 * done}
        style={{ width: '100%', accentColor: colors.primary.text }}
      />
      <Footer>
        <Button variant="secondary" onClick={onStop}>
          Stop
        </Button>
      </Footer>
    </>
  );
}

interface Props extends Outcome {
  labels: Labels;
  onShow: () => void;
  onResume: () => void;
  onDismiss: () => void;
}

export function ImportOutcome({ account, upload, labels, onShow, onResume, onDismiss }: Props) {
  const { plan, failure, firstSkipped } = account;
  const stored = counted(account.stored, upload.route);
  const left = spellCounts(account.leftOut);
  return (
    <>
      {failure ? (
        <Alert title="The import did not finish" bottomSpacing={0}>
          <Stack direction="column" gap={0.5}>
            <div>{withFieldNames(failure, labels)}</div>
            {spellAccount(account, upload).map((line) => (
              <div key={line}>{line}</div>
            ))}
          </Stack>
        </Alert>
      ) : (
        <Alert severity={account.stored > 0 ? 'success' : 'warning'} title={`Stored ${stored}`} bottomSpacing={0}>
          {left && `Left out: ${left}.`}
        </Alert>
      )}
      {failure && left && <Note>Left out of what was stored: {left}.</Note>}
      {firstSkipped && <Note>The first that was skipped: {firstSkipped}</Note>}
      {plan.ignored.length > 0 && <Note>Columns that were not read: {plan.ignored.join(' · ')}</Note>}
      {plan.overlaps && (
        <Alert severity="warning" title="The file goes back over its own times" bottomSpacing={0}>
          Where rows far apart have the same datapoint and time, the later replaced the earlier, and both are counted as
          stored.
        </Alert>
      )}
      {failure && <Note>Sending a line again stores nothing twice.</Note>}
      <Footer>
        <Button variant="secondary" onClick={onDismiss}>
          Close
        </Button>
        {failure ? (
          <Button onClick={onResume}>Import the rest</Button>
        ) : (
          account.stored > 0 && <Button onClick={onShow}>Show in this query</Button>
        )}
      </Footer>
    </>
  );
}
