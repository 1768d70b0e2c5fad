import { ConfirmModal, Stack, Text } from '@grafana/ui';

import { useAction } from '../fields/async';
import { Problem } from '../fields/layout';

export interface Deletion {
  title: string;
  body: string;
  run: () => Promise<unknown>;
}

export function DeleteDialog({
  title,
  body,
  run,
  onDeleted,
  onDismiss,
}: Deletion & { onDeleted: () => void; onDismiss: () => void }) {
  const deleting = useAction();
  return (
    <ConfirmModal
      isOpen
      title={title}
      body={
        <Stack direction="column">
          <Text>{body} It cannot be undone.</Text>
          <Problem title="The deletion failed" error={deleting.error} />
        </Stack>
      }
      confirmText="Delete"
      confirmationText="delete"
      disabled={deleting.busy}
      onConfirm={() => deleting.run(() => run().then(onDeleted))}
      onDismiss={onDismiss}
    />
  );
}
