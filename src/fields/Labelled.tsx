import { Field, Icon, Label, Stack, Tooltip } from '@grafana/ui';
import { type ReactElement, useId } from 'react';

export interface LabelProps {
  label: string;
  /** Help in a tooltip, where space is short. */
  hint?: string;
  /** Help under the label. */
  description?: string;
  /** In grid units of 8 pixels. */
  width?: number;
  /** Takes the rest of its row, with width as the least. */
  grow?: boolean;
  error?: string;
}

interface Props extends LabelProps {
  children: (id: string) => ReactElement;
}

export function Labelled({ label, hint, description, width, grow, error, children }: Props) {
  const id = useId();
  const heading = (
    <Stack gap={0.5}>
      <Label htmlFor={id} description={description}>
        {label}
      </Label>
      {hint && (
        <Tooltip content={hint}>
          <Icon name="info-circle" size="sm" />
        </Tooltip>
      )}
    </Stack>
  );
  return (
    <div style={{ width: width && width * 8, maxWidth: '100%', flexGrow: grow ? 1 : 0 }}>
      <Field label={heading} error={error} invalid={Boolean(error)} noMargin>
        {children(id)}
      </Field>
    </div>
  );
}
