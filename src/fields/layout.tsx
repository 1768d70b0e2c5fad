import { css } from '@emotion/css';
import type { GrafanaTheme2 } from '@grafana/data';
import { Alert, Button, ClipboardButton, Stack, Text, useStyles2 } from '@grafana/ui';
import { type PropsWithChildren, useState } from 'react';

/** Fields side by side, wrapping in a narrow pane. */
export function Fields({ children }: PropsWithChildren) {
  return <div className={useStyles2(getStyles).fields}>{children}</div>;
}

/** A part of an editor, set off by its background. */
export function Band({ children }: PropsWithChildren) {
  return <div className={useStyles2(getStyles).band}>{children}</div>;
}

export function Row({ children }: PropsWithChildren) {
  return (
    <Band>
      <Fields>{children}</Fields>
    </Band>
  );
}

interface FoldedProps extends PropsWithChildren {
  title: string;
  /** What is set inside, so that nothing acts unseen while it is closed. */
  summary?: string;
  /** Opens it on turning true, since something inside needs a look. The user can close it again. */
  insist?: boolean;
}

export function Folded({ title, summary, insist = false, children }: FoldedProps) {
  const [open, setOpen] = useState(insist);
  const [insisted, setInsisted] = useState(insist);
  if (insist !== insisted) {
    setInsisted(insist);
    setOpen(open || insist);
  }
  return (
    <Band>
      <Stack alignItems="center">
        <Button
          variant="secondary"
          fill="text"
          size="sm"
          icon={open ? 'angle-down' : 'angle-right'}
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          {title}
        </Button>
        {!open && summary && <Note>{summary}</Note>}
      </Stack>
      {open && children}
    </Band>
  );
}

/** Lists the values that are set, under their labels. */
export function summarize(values: Record<string, string | number | boolean | Array<string | number> | undefined>) {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined && value !== false && value !== '')
    .map(([label, value]) => (value === true ? label : `${label}: ${[value].flat().join(', ')}`))
    .join(' · ');
}

export function Note({ children }: { children: NonNullable<PropsWithChildren['children']> }) {
  return (
    <Text variant="bodySmall" color="secondary">
      {children}
    </Text>
  );
}

export function Problem({ title, error, onRetry }: { title: string; error?: string; onRetry?: () => void }) {
  const styles = useStyles2(getStyles);
  return error ? (
    <Alert title={title} bottomSpacing={0} className={styles.problem}>
      <Stack direction="column" alignItems="flex-start">
        {error}
        {onRetry && (
          <Button variant="secondary" size="sm" onClick={onRetry}>
            Try again
          </Button>
        )}
      </Stack>
    </Alert>
  ) : null;
}

export function Statements({ cql }: { cql: string }) {
  return (
    <Stack direction="column" alignItems="flex-start">
      <pre className={useStyles2(getStyles).code} tabIndex={0}>
        {cql}
      </pre>
      <ClipboardButton variant="secondary" size="sm" icon="copy" getText={() => cql}>
        Copy
      </ClipboardButton>
    </Stack>
  );
}

const getStyles = (theme: GrafanaTheme2) => ({
  fields: css({ display: 'flex', flexWrap: 'wrap', alignItems: 'flex-start', gap: theme.spacing(1, 2) }),
  band: css({
    display: 'flex',
    flexDirection: 'column',
    gap: theme.spacing(1),
    padding: theme.spacing(1),
    background: theme.colors.background.secondary,
    borderRadius: theme.shape.radius.default,
  }),
  problem: css({ flexGrow: 0, overflowWrap: 'anywhere' }),
  code: css({
    width: '100%',
    maxHeight: 280,
    margin: 0,
    overflow: 'auto',
    whiteSpace: 'pre-wrap',
    wordBreak: 'normal',
  }),
});
