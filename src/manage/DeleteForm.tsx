import { Button, Field, Input, Text } from '@grafana/ui';
import { useId, useState } from 'react';

import { Footer } from './Dialog';
import { useSaving } from './saving';

export interface Deletion {
  title: string;
  /** Says what is lost. */
  body: string;
  run: () => Promise<unknown>;
}

export function DeleteForm({ body, run, onBack }: Deletion & { onBack: () => void }) {
  const id = useId();
  const [typed, setTyped] = useState('');
  const { busy, message, save } = useSaving('The deletion failed', {}, run);
  const ready = typed.trim().toLowerCase() === 'delete' && !busy;
  return (
    <>
      <Text element="p">{body} It cannot be undone.</Text>
      <Field label="Type delete to confirm" noMargin>
        <Input
          id={id}
          autoFocus
          autoComplete="off"
          width={30}
          value={typed}
          onChange={(event) => setTyped(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && ready && save()}
        />
      </Field>
      <Footer message={message}>
        <Button variant="secondary" disabled={busy} onClick={onBack}>
          Back
        </Button>
        <Button variant="destructive" disabled={!ready} onClick={save}>
          Delete
        </Button>
      </Footer>
    </>
  );
}
