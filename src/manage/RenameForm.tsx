import { Button, Text } from '@grafana/ui';
import { useState } from 'react';

import { TextField } from '../fields/inputs';
import { Footer } from './Dialog';
import { useSaving } from './saving';

interface Props {
  name: string;
  rename: (to: string) => Promise<unknown>;
  onBack: () => void;
}

export function RenameForm({ name, rename, onBack }: Props) {
  const [to, setTo] = useState<string | undefined>(name);
  const { busy, message, save } = useSaving('It was not renamed', { to: 'New name' }, async () =>
    to === name ? onBack() : rename(to ?? '')
  );
  return (
    <>
      <Text element="p">
        The readings of {name} and the formulas that use it follow the new name. Other queries, alert rules and senders
        do not: a reading that is sent to the old name makes a new datapoint.
      </Text>
      <TextField label="New name" width={120} value={to} onChange={setTo} />
      <Footer message={message}>
        <Button variant="secondary" disabled={busy} onClick={onBack}>
          Back
        </Button>
        <Button disabled={busy} onClick={save}>
          Rename
        </Button>
      </Footer>
    </>
  );
}
